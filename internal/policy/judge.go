package policy

import (
	"slices"

	"weir/internal/session"
)

// The rules that are not about a flow.
const (
	ruleAllowList = "policy.allow_list"
	ruleInjection = "policy.injection"
	RuleRisk      = "policy.risk"
	RuleLLM       = "policy.llm"
)

// decisions go from the mildest to the strictest.
var decisions = []session.Decision{session.Allow, session.Review, session.Block}

// A Verdict is a decision about a call.
type Verdict struct {
	Decision     session.Decision
	Rule, Reason string
	Confidence   float32
}

// The verdicts that callers give too.
var (
	Ordinary     = Verdict{session.Allow, "", "no rule applies", 1}
	NotPermitted = Verdict{session.Block, "policy.permission", "the token does not permit this tool", 1}
)

// Stricter reports whether v stops a call more firmly than other.
func (v Verdict) Stricter(other Verdict) bool {
	return slices.Index(decisions, v.Decision) > slices.Index(decisions, other.Decision)
}

// A Judgement is a verdict and what led to it.
type Judgement struct {
	Verdict
	// Observed are the verdicts of rules in shadow that would have stopped the call.
	Observed []Verdict
	// Question is the abstract flow, when the verdict waits for an LLM's opinion and has none.
	Question string
}

// Judge decides about a call. Token permissions, which hold under any policy, are the caller's to add: see Permits.
func (p *Policy) Judge(c *Call, s *Setting) (j Judgement) {
	// settles takes a verdict, unless its rule is in shadow.
	settles := func(v Verdict, shadow bool) bool {
		if shadow = shadow || p.shadowed(v.Rule); !shadow {
			j.Verdict = v
		} else if v.Decision != session.Allow {
			j.Observed = append(j.Observed, v)
		}
		return !shadow
	}
	flow := p.flowOf(c, s)
	for _, line := range redLines {
		if line.applies(&flow) {
			return Judgement{Verdict: line.Verdict}
		}
	}
	if len(p.rules) > 0 {
		known := variables(c, s, &flow)
		for i := range p.rules {
			if v, applies := p.rules[i].apply(known); applies && settles(v, p.rules[i].Shadow) {
				break
			}
		}
	}
	// A rule that allows a call spares it the defaults. It grants no tool, and excuses no attack.
	switch {
	case j.Decision == session.Block,
		!Permits(p.options.Allow, c.Name) && settles(Verdict{session.Block, ruleAllowList, "the tool is not on the allow list", 1}, false),
		s.Risk >= s.RestrictAt && settles(Verdict{session.Block, RuleRisk, "the session's risk is too high for tools", 1}, false),
		c.Attack && settles(Verdict{session.Block, ruleInjection, "the arguments hold a prompt injection", 0.95}, false),
		j.Decision != "":
		return j
	}
	if j.Verdict = Ordinary; flow.Recipient == Self {
		return j
	}
	for _, d := range defaults {
		if d.applies(&flow) && settles(d.Verdict, false) {
			return j
		}
	}
	// A default in shadow has had its say; the LLM must not enforce it in its place.
	if s.LLM && p.options.LLM && len(j.Observed) == 0 && flow.doubtful() {
		question := flow.abstract()
		opinion, given := s.Opinions[question]
		if !given {
			j.Question = question
		}
		settles(opinion.verdict(), false)
	}
	return j
}
