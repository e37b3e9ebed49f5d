// Package policy decides whether a tool call's data may go to its recipient, for the task that the user set.
//
// It works out the call's Flow from the arguments and the session, and judges that: red lines, the user's rules,
// the allow list, risk, the token, the defaults, and last an LLM's opinion, which it asks for and never fetches.
// Reasons are fixed phrases, so a verdict never quotes a message. Holding a call, and settling it, are the
// pipeline's job.
package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"weir/internal/detect"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// Options are one profile's tool policy. docs/tools.md describes each setting.
type Options struct {
	Declarations    map[string]Declaration `yaml:"declarations"`
	InternalDomains []string               `yaml:"internal_domains"`
	// Allow lists the only tools that may be called; a final * stands for any ending. A list that is absent allows all.
	Allow         *[]string     `yaml:"allow"`
	Rules         []Rule        `yaml:"rules"`
	LLM           bool          `yaml:"llm"`
	ReviewTimeout time.Duration `yaml:"review_timeout"`
}

// A Declaration says what Weir would otherwise guess from a tool's name and arguments. Each part is optional.
type Declaration struct {
	Action    Action `yaml:"action"`
	Recipient string `yaml:"recipient"`
	// RecipientFields are the arguments that hold addresses.
	RecipientFields []string `yaml:"recipient_fields"`
}

// A Policy is checked Options. It is safe for concurrent use on different sessions.
type Policy struct {
	options      Options
	declarations map[string]Declaration // by spelling
	rules        []rule
	shadowed     func(rule string) bool
}

// New checks options, and its error lists every mistake. shadowed says which rules only record.
func New(options Options, shadowed func(rule string) bool) (*Policy, error) {
	p := &Policy{options: options, declarations: map[string]Declaration{}, shadowed: shadowed}
	var mistakes []error
	unless := func(ok bool, key string, value any, fix string) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("%s is %q: %s", key, value, fix))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Declarations)) {
		d, key := options.Declarations[name], "declarations."+name
		_, twice := p.declarations[spelling(name)]
		unless(!twice, "declarations", name, "another declaration has this name in another spelling; keep one")
		unless(d.Action == "" || slices.Contains(actions, d.Action), key+".action", d.Action, "use one of read, write, send, publish, pay")
		unless(d.Recipient == "" || slices.Contains(roleNames, d.Recipient), key+".recipient", d.Recipient, "use one of "+strings.Join(roleNames, ", "))
		p.declarations[spelling(name)] = d
	}
	for _, domain := range options.InternalDomains {
		unless(domain != "" && !strings.ContainsAny(domain, "@/*: ") && domain[0] != '.', "internal_domains", domain, "write a domain such as example.com, which covers its subdomains")
	}
	if options.Allow != nil {
		for _, name := range *options.Allow {
			unless(name != "" && !strings.Contains(strings.TrimSuffix(name, "*"), "*"), "allow", name, "name a tool, or the start of one and then *")
		}
	}
	unless(options.ReviewTimeout >= time.Second, "review_timeout", options.ReviewTimeout, "use 1s or more")
	rules, wrong := compileRules(options.Rules)
	p.rules = rules
	return p, errors.Join(append(mistakes, wrong...)...)
}

// Rules returns the name of every rule that can be put in shadow, which red lines and token permissions cannot.
func (p *Policy) Rules() []string {
	names := []string{ruleAllowList, RuleRisk, ruleInjection, RuleLLM}
	for _, d := range defaults {
		names = append(names, d.Rule)
	}
	for _, r := range p.rules {
		names = append(names, r.name)
	}
	return names
}

// A Call is a tool call as the model wrote it.
type Call struct {
	Name      string
	Input     jsontree.Node
	Arguments []Argument
	// Attack says that the arguments hold a prompt injection.
	Attack bool
}

// An Argument is one text in a call's input.
type Argument struct {
	// Field is its member's name, after the enclosing one's, as in "passenger.name".
	Field, Text string
	// Found is the personal data that is written out in Text, and not as a placeholder.
	Found []detect.Finding
}

// A Setting is the session in which a call is made.
type Setting struct {
	Vault   *session.Vault
	History []session.Turn
	Memory  *Memory

	Tenant, UserID, Profile, Tier, Stage string
	// Risk blocks calls from RestrictAt.
	Risk, RestrictAt float32
	// LLM says that one can be asked, and Opinions are its answers so far, by question.
	LLM      bool
	Opinions map[string]Opinion
}

// Permits reports whether a list of tools, in which a final * stands for any ending, has a name. A nil list has all.
// Names compare exactly: a right is to one tool, and not to others that are spelt like it.
func Permits(list *[]string, name string) bool {
	return list == nil || slices.ContainsFunc(*list, func(entry string) bool {
		start, open := strings.CutSuffix(entry, "*")
		return entry == name || open && strings.HasPrefix(name, start)
	})
}
