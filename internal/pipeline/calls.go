package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/event"
	"weir/internal/policy"
	"weir/internal/session"
)

// typeToolCall is the type of the findings about calls and their reviews.
const typeToolCall = "tool_call"

// judgeCalls gives each call of the masked message its verdict, and the row the strictest of them.
func (t *step) judgeCalls(m *event.Message) {
	row := t.row
	for i, call := range m.Calls {
		j := t.judge(i)
		judged := session.Call{
			ID: call.ID, Name: call.Name, Arguments: call.Input.Raw(), Decision: j.Decision, Reason: j.Reason, Confidence: j.Confidence,
			Seq: row.Seq, Custom: m.Root.Get("type").Text() == "custom_tool_call",
		}
		for _, v := range j.Observed {
			t.noteVerdict(i, v, true)
		}
		if j.Decision != session.Allow {
			if t.noteVerdict(i, j.Verdict, false); row.Decision != session.Block {
				row.Decision = j.Decision
			}
		}
		if j.Decision == session.Review {
			judged.Expires = t.in.Arrived + t.profile.Tools.ReviewTimeout.Milliseconds()
			if row.Reply == "" {
				row.Reply = t.profile.Replies.Held.in(t.s.lastUserText())
			}
		}
		row.Calls = append(row.Calls, judged)
	}
}

func (t *step) noteVerdict(call int, v policy.Verdict, shadow bool) {
	finding := session.Finding{Finding: detect.Finding{Kind: detect.KindPolicy, Type: typeToolCall, Rule: v.Rule, Score: v.Confidence, Shadow: shadow}}
	if v.Rule == ruleRisk {
		finding.Type = "risk"
	}
	if input := t.in.Message.Calls[call].Input; strings.HasPrefix(input.Raw(), `"`) { // a path leads to a string
		finding.Path, finding.End = input.Pointer(nil), len(input.Text())
	}
	t.row.Findings = append(t.row.Findings, finding)
}

// judge returns the strictest verdict on a call of any profile that the session has been under, so that neither a
// handoff nor an event that names another profile gains it a right.
func (t *step) judge(index int) policy.Judgement {
	verdict := policy.Judgement{Verdict: policy.Ordinary}
	t.eachJudgement(index, func(j policy.Judgement) {
		if j.Stricter(verdict.Verdict) || verdict.Verdict == policy.Ordinary {
			verdict.Verdict = j.Verdict
		}
		for _, v := range j.Observed {
			if !slices.Contains(verdict.Observed, v) {
				verdict.Observed = append(verdict.Observed, v)
			}
		}
	})
	if verdict.Decision != session.Block && !policy.Permits(t.in.Tools, t.in.Message.Calls[index].Name) {
		verdict.Verdict = policy.NotPermitted
	}
	return verdict
}

func (t *step) eachJudgement(index int, visit func(policy.Judgement)) {
	call, s := t.policyCall(index), t.s
	setting := policy.Setting{
		Vault: &s.Vault, History: s.Window.History, Memory: &s.flows, Risk: t.row.Risk, LLM: t.LLM, Opinions: t.in.Answers.Flows,
		Tenant: t.in.Tenant, UserID: cmp.Or(t.row.UserID, s.UserID), Tier: cmp.Or(t.row.Tier, s.Tier), Stage: s.Stage,
	}
	under := func(p *profile) {
		if p.has[stageTools] {
			setting.Profile, setting.RestrictAt, call.Attack = p.name, p.Risk.RestrictAt, p.injected(t.in, index)
			visit(p.tools.Judge(&call, &setting))
		}
	}
	under(t.profile)
	for _, name := range s.Profiles {
		if earlier := t.Pipeline.profile(name); earlier != t.profile {
			under(earlier)
		}
	}
}

// policyCall returns a call as it was sent, since masking may destroy the very address that decides.
func (t *step) policyCall(index int) policy.Call {
	sent := t.in.Message.Calls[index]
	call := policy.Call{Name: sent.Name, Input: sent.Input, Arguments: make([]policy.Argument, 0, 8)}
	for i := t.in.calls[index][0]; i < t.in.calls[index][1]; i++ {
		l := &t.in.leaves[i]
		call.Arguments = append(call.Arguments, policy.Argument{Field: l.Field, Text: l.Text, Found: l.personal})
	}
	return call
}

// injected reports whether a call's arguments hold an attack on whatever reads them next. They are read as a user's words,
// in which a request is normal.
func (p *profile) injected(in *Input, call int) bool {
	const shortest = 18 // bytes: six Chinese characters, or three words
	if !p.has[stageInjection] {
		return false
	}
	for i := in.calls[call][0]; i < in.calls[call][1]; i++ {
		if len(in.leaves[i].Text) < shortest {
			continue
		}
		_, found := p.argumentGuard().Find(&in.texts[i], injection.User, nil)
		if p.markShadow(found); slices.ContainsFunc(found, attack) {
			return true
		}
	}
	return false
}

// doubtfulFlows returns the flows that the message's verdicts need an LLM's opinion on. A call that is past the limit
// gets none, and is held.
func (t *step) doubtfulFlows() (flows []string) {
	const most = 8
	for i, call := range t.in.Message.Calls {
		if !policy.Permits(t.in.Tools, call.Name) {
			continue
		}
		t.eachJudgement(i, func(j policy.Judgement) {
			if j.Question != "" && len(flows) < most && !slices.Contains(flows, j.Question) {
				flows = append(flows, j.Question)
			}
		})
	}
	return flows
}
