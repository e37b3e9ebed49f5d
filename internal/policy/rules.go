package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"github.com/go-json-experiment/json"

	"weir/internal/jsontree"
	"weir/internal/session"
)

// A Rule is the user's own. Its findings are named "policy.rule.ID".
type Rule struct {
	ID string `yaml:"id"`
	// When is a CEL condition on the variables that docs/tools.md lists.
	When     string           `yaml:"when"`
	Decision session.Decision `yaml:"decision"`
	Reason   string           `yaml:"reason"`
	Shadow   bool             `yaml:"shadow"`
}

type rule struct {
	Rule
	name    string
	program cel.Program
}

// ruleCost bounds one evaluation, since the arguments that a rule loops over are the model's.
const ruleCost = 100_000

// environment is built on first use, so that a config with no rules does not pay for it.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.CrossTypeNumericComparisons(true), cel.Variable("args", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("risk", cel.DoubleType), cel.Variable("requested", cel.BoolType),
	}
	for _, name := range []string{"tool", "action", "recipient", "named_by", "sensitivity", "subject", "tenant", "user_id", "profile", "tier", "stage"} {
		options = append(options, cel.Variable(name, cel.StringType))
	}
	for _, name := range []string{"types", "topics", "sources", "domains"} {
		options = append(options, cel.Variable(name, cel.ListType(cel.StringType)))
	}
	return cel.NewEnv(options...)
})

var ruleID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func compileRules(list []Rule) (rules []rule, mistakes []error) {
	for i, r := range list {
		fail := func(format string, args ...any) {
			mistakes = append(mistakes, fmt.Errorf("rules[%d].%s", i, fmt.Sprintf(format, args...)))
		}
		if !ruleID.MatchString(r.ID) || slices.ContainsFunc(list[:i], func(other Rule) bool { return other.ID == r.ID }) {
			fail("id is %q: give each rule its own, of letters, digits, _ and -", r.ID)
		}
		if !slices.Contains(decisions, r.Decision) {
			fail("decision is %q: use one of allow, review, block", r.Decision)
		}
		program, err := compileCondition(r.When)
		if err != nil {
			fail("when is %q: %v", r.When, err)
		}
		if r.Reason == "" {
			r.Reason = "the rule " + r.ID + " applies"
		}
		rules = append(rules, rule{r, "policy.rule." + r.ID, program})
	}
	return rules, mistakes
}

func compileCondition(source string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, errors.New(strings.Join(strings.Fields(issues.Errors()[0].Message), " "))
	} else if out := ast.OutputType(); !out.IsExactType(cel.BoolType) && !out.IsExactType(cel.DynType) {
		return nil, errors.New("write a condition, which is true or false")
	}
	return env.Program(ast, cel.CostLimit(ruleCost), cel.EvalOptions(cel.OptOptimize))
}

// apply returns what a rule says of a call, if anything. One that would stop calls and cannot be evaluated holds the
// call: otherwise the model could pass a limit on a number by sending a string.
func (r *rule) apply(variables map[string]any) (Verdict, bool) {
	if out, _, err := r.program.Eval(variables); err == nil {
		if holds, ok := out.Value().(bool); ok {
			return Verdict{Decision: r.Decision, Rule: r.name, Reason: r.Reason, Confidence: 1}, holds
		}
	}
	return Verdict{Decision: session.Review, Rule: r.name, Reason: "the rule " + r.ID + " could not be evaluated"}, r.Decision != session.Allow
}

func variables(c *Call, s *Setting, f *Flow) map[string]any {
	return map[string]any{
		"tool": c.Name, "action": string(f.Action), "recipient": f.Recipient.String(), "named_by": f.NamedBy.String(),
		"types": f.Types, "topics": f.Topics.names(), "sensitivity": f.Sensitivity.String(), "subject": f.subject(),
		"sources": f.sources(), "domains": f.Domains, "requested": f.requested(), "risk": float64(s.Risk),
		"tenant": s.Tenant, "user_id": s.UserID, "profile": s.Profile, "tier": s.Tier, "stage": s.Stage,
		"args": func() any { return realArguments(c, s.Vault) },
	}
}

// realArguments returns the arguments as the tool would get them. Any but an object are {"input": text}.
func realArguments(c *Call, vault *session.Vault) map[string]any {
	source := c.Input.Raw()
	if c.Input.Kind() == jsontree.String {
		source = c.Input.Text()
	}
	var args map[string]any
	if json.Unmarshal([]byte(source), &args) != nil || args == nil {
		args = map[string]any{"input": source}
	}
	restoreAll(args, vault)
	return args
}

func restoreAll(value any, vault *session.Vault) any {
	switch v := value.(type) {
	case string:
		return restored(v, vault)
	case []any:
		for i := range v {
			v[i] = restoreAll(v[i], vault)
		}
	case map[string]any:
		for key := range v {
			v[key] = restoreAll(v[key], vault)
		}
	}
	return value
}
