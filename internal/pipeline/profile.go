package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/detect/output"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/policy"
	"weir/internal/session"
	"weir/internal/summarize"
	"weir/internal/summarize/search"
	"weir/internal/summarize/tokens"
)

// The stages, as a profile lists them.
const (
	stagePII         = "pii"
	stageInjection   = "injection"
	stageOutput      = "output"
	stageTools       = "tools"
	stageConstraints = "constraints"
	stageContext     = "context"
)

// The bounds of a budget, in tokens.
const (
	MinBudget = 100
	MaxBudget = 200_000
)

const adaptiveStrategy = "adaptive"

// A profile is a Profile that is checked and ready to run.
type profile struct {
	Profile
	name string
	// sessionless is for text that has no vault to go with it.
	sessionless bool
	// anonymous is that for a session without consent, of whose values not even a hash is kept.
	anonymous bool
	has       map[string]bool // by stage
	pii       *pii.Detector
	injection *injection.Detector
	tools     *policy.Policy
	// argumentGuard has the injection rules and no classifier, which takes an email's ordinary requests for attacks.
	argumentGuard func() *injection.Detector
	types         map[string]bool // of personal data, built in and the profile's own
	allowed       map[string]bool // values, lower-cased
	canaries      detect.Dictionary[bool]
	topics        *search.Index
	counter       summarize.Counter
	strategy      summarize.Strategy
	// instructions are by "tier:", "stage:" and their names, and by "" for the default.
	instructions map[string]*session.Turn
}

// problems collects the mistakes in a config, so that all are reported at once.
type problems struct {
	prefix string
	list   *[]error
}

func (p problems) in(key string) problems { return problems{p.prefix + key + ".", p.list} }

func (p problems) unless(ok bool, key string, value any, fix string) {
	if !ok {
		*p.list = append(*p.list, fmt.Errorf("%s%s is %v: %s", p.prefix, key, value, fix))
	}
}

func (p problems) add(key string, err error) {
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			*p.list = append(*p.list, errors.New(p.prefix+key+": "+strings.TrimSpace(line)))
		}
	}
}

func (p problems) oneOf(key, value string, choices ...string) {
	p.unless(slices.Contains(choices, value), key, fmt.Sprintf("%q", value), "use one of "+strings.Join(choices, ", "))
}

func (p problems) budget(key string, budget, reply int) {
	p.unless(MinBudget <= budget-reply && budget <= MaxBudget, key, budget,
		fmt.Sprintf("use %d to %d tokens, beside any reply_tokens", MinBudget, MaxBudget))
}

func compile(name string, options Profile, tiers map[string]Tier, bad problems) *profile {
	p := &profile{Profile: options, name: name, has: map[string]bool{}}
	p.compileStages(bad)
	bad.oneOf("format", string(p.Format), string(event.OpenAI), string(event.Responses), string(event.Anthropic))
	p.compilePII(bad)
	p.compileGuards(bad)
	p.compileTools(bad)
	p.compileAccess(bad)
	p.compileContext(tiers, bad.in("context"))
	if p.injection != nil {
		rules := slices.Concat(pii.Rules(), p.injection.Rules(), output.HarmRules(), p.tools.Rules(), ownRules, []string{injectionRulesLayer})
		for _, prefix := range p.Shadow {
			known := slices.ContainsFunc(rules, func(rule string) bool { return under(rule, prefix) }) || under(prefix, "pii")
			bad.unless(known, "shadow", fmt.Sprintf("%q", prefix), "name a rule, or the start of one, as findings give it")
		}
	}
	return p
}

// compileStages refuses an order in which text would be kept or acted on before it is screened.
func (p *profile) compileStages(bad problems) {
	all := Defaults().Profiles[DefaultProfile].Stages
	firstUse := ""
	for _, stage := range p.Stages {
		bad.oneOf("stages", stage, all...)
		bad.unless(!p.has[stage], "stages", p.Stages, "list "+stage+" once")
		if stage == stagePII || stage == stageInjection || stage == stageOutput {
			bad.unless(firstUse == "", "stages", p.Stages, fmt.Sprintf("unsafe, since %s would use text that %s has not screened; put %[2]s first", firstUse, stage))
		} else {
			bad.unless(!p.has[stageContext], "stages", p.Stages, "unsafe, since the context would be built without "+stage+"; put context last")
			firstUse = cmp.Or(firstUse, stage)
		}
		p.has[stage] = true
	}
	bad.unless(len(p.Stages) > 0, "stages", p.Stages, "list at least one stage")
}

func (p *profile) compilePII(bad problems) {
	options := pii.Options{Patterns: p.PII.Patterns, Words: p.PII.Words}
	if p.PII.Tagger {
		options.Tagger = tagger()
	}
	var err error
	p.pii, err = pii.New(options)
	bad.add("pii", err)
	types := pii.Types()
	for _, pattern := range p.PII.Patterns {
		types = append(types, pattern.Type)
	}
	for _, list := range p.PII.Words {
		types = append(types, list.Type)
	}
	p.types = map[string]bool{}
	for _, typ := range types {
		p.types[typ] = true
	}
	checkTypes := func(key string, names []string) {
		for _, typ := range names {
			bad.unless(p.types[typ], key, fmt.Sprintf("%q", typ), "name a built-in type, such as EMAIL_ADDRESS, or one of your own")
		}
	}
	actions := []string{string(Placeholder), string(Partial), string(Hash), string(Destroy), string(Keep), string(Block)}
	bad.oneOf("pii.action", string(p.PII.Action), actions...)
	for _, typ := range slices.Sorted(maps.Keys(p.PII.Actions)) {
		checkTypes("pii.actions", []string{typ})
		bad.oneOf("pii.actions."+typ, string(p.PII.Actions[typ]), actions...)
	}
	checkTypes("restore.from_tools", p.Restore.FromTools)
	checkTypes("restore.from_model", p.Restore.FromModel)
	for tool, rule := range p.Restore.Arguments {
		if rule.Types != nil {
			checkTypes("restore.arguments."+tool+".types", *rule.Types)
		}
	}
	p.allowed = map[string]bool{}
	for _, value := range p.PII.Allow.Values {
		if p.allowed[strings.ToLower(value)] = true; !strings.ContainsFunc(value, isLetter) {
			p.allowed[pii.Canonical("PHONE_NUMBER", value)] = true
		}
	}
	bad.unless(!slices.Contains(p.PII.Allow.Prefixes, ""), "pii.allow.prefixes", `""`, "an empty prefix would allow everything")
	for _, path := range p.PII.Allow.Paths {
		bad.unless(strings.HasPrefix(path, "/"), "pii.allow.paths", fmt.Sprintf("%q", path), "write a JSON Pointer, such as /content/*/phone")
	}
}

func (p *profile) compileGuards(bad problems) {
	options := injection.Options{Rules: p.Injection.Rules}
	if p.Injection.Classifier {
		options.Classifier = classifier(p.Injection.Threshold)
	}
	var err error
	p.injection, err = injection.New(options)
	bad.add("injection.rules", err)
	bad.unless(0 < p.Injection.Threshold && p.Injection.Threshold <= 1, "injection.threshold", p.Injection.Threshold, "use a number above 0, up to 1")
	bad.unless(0 < p.Output.AbuseThreshold && p.Output.AbuseThreshold <= 1, "output.abuse_threshold", p.Output.AbuseThreshold, "use a number above 0, up to 1")
	bad.unless(p.Injection.MaxUserChars >= 0, "injection.max_user_chars", p.Injection.MaxUserChars, "use 0 for no limit")
	bad.unless(p.Injection.MaxToolChars >= 0, "injection.max_tool_chars", p.Injection.MaxToolChars, "use 0 for no limit")
	bad.unless(p.Risk.HalfLife.Seconds() >= 1, "risk.half_life", p.Risk.HalfLife, "use 1s or more")
	bad.unless(0 < p.Risk.RestrictAt && p.Risk.RestrictAt <= p.Risk.ReviewAt, "risk.restrict_at", p.Risk.RestrictAt, "use a number above 0, up to review_at")
	bad.unless(!slices.Contains(p.Injection.TrustedTools, ""), "injection.trusted_tools", `""`, "an empty name would trust the user; name a tool")
	bad.unless(!slices.Contains(p.Restore.InternalTools, ""), "restore.internal_tools", `""`, "name a tool")
	for _, language := range p.Injection.Escape {
		bad.oneOf("injection.escape", language, "html", "markdown")
	}
	for key, reply := range map[string]Phrase{
		"blocked": p.Replies.Blocked, "held": p.Replies.Held, "unsafe": p.Replies.Unsafe,
		"refused": p.Replies.Refused, "limited": p.Replies.Limited, "consent": p.Replies.Consent,
	} {
		bad.unless(strings.TrimSpace(reply.English) != "", "replies."+key+".en", `""`, "write a reply")
	}
	for _, canary := range p.Output.Canaries {
		p.canaries.Add(canary, true)
	}
	if len(p.Injection.Topics) > 0 {
		p.topics = new(search.Index)
		for _, example := range p.Injection.Topics {
			p.topics.Add(detect.NewText(example))
		}
	}
}

func (p *profile) compileTools(bad problems) {
	var err error
	if p.tools, err = policy.New(p.Tools, p.shadowed); err != nil {
		for line := range strings.Lines(err.Error()) {
			*bad.list = append(*bad.list, errors.New(bad.prefix+"tools."+strings.TrimSpace(line)))
		}
	}
	p.argumentGuard = sync.OnceValue(func() *injection.Detector {
		guard, _ := injection.New(injection.Options{Rules: p.Injection.Rules}) // compileGuards has checked them
		return guard
	})
}

func (p *profile) compileContext(tiers map[string]Tier, bad problems) {
	c := p.Context
	bad.budget("budget", c.Budget, c.ReplyTokens)
	bad.unless(c.ReplyTokens >= 0, "reply_tokens", c.ReplyTokens, "use 0 or more")
	for name, tier := range tiers {
		bad.unless(tier.Budget == 0 || c.ReplyTokens == 0 || tier.Budget-c.ReplyTokens >= MinBudget, "reply_tokens", c.ReplyTokens, "it leaves no room in tier "+name)
	}
	bad.unless(c.MaxMessages >= 0, "max_messages", c.MaxMessages, "use 0 for no limit")
	if c.Margin != nil {
		bad.unless(0 <= *c.Margin && *c.Margin <= 0.5, "margin", *c.Margin, "use 0 to 0.5")
	}
	bad.oneOf("strategy", c.Strategy, append(slices.Sorted(maps.Keys(summarize.Strategies)), adaptiveStrategy)...)
	if p.strategy = summarize.Strategies[c.Strategy]; p.strategy == nil {
		p.strategy = summarize.Strategies["default"]
	}
	bad.oneOf("handoff", string(c.Handoff), string(summarize.KeepHistory), string(summarize.DropTools), string(summarize.NestHistory))
	encoding, ok := tokens.Get(c.Encoding)
	if bad.oneOf("encoding", c.Encoding, "o200k", "cl100k"); !ok {
		return
	}
	p.counter, p.instructions = summarize.Counter{Encoding: encoding}, map[string]*session.Turn{}
	instruct := func(key, text string) {
		if strings.TrimSpace(text) != "" {
			turn := p.counter.Say(event.System, text, session.Configured)
			p.instructions[key] = &turn
		}
	}
	instruct("", c.Instructions.Default)
	for tier, text := range c.Instructions.Tiers {
		_, known := tiers[tier]
		bad.unless(known, "instructions.tiers", fmt.Sprintf("%q", tier), "name one of the config's tiers")
		instruct("tier:"+tier, text)
	}
	for stage, text := range c.Instructions.Stages {
		instruct("stage:"+stage, text)
	}
}

// instructionsFor returns the most specific instructions that apply, or nil.
func (p *profile) instructionsFor(s *session.State) *session.Turn {
	if len(p.instructions) == 0 {
		return nil
	}
	return cmp.Or(p.instructions["stage:"+s.Stage], p.instructions["tier:"+s.Tier], p.instructions[""])
}

// injectionRulesLayer names, in a shadow list, every injection rule but the classifier's.
const injectionRulesLayer = "injection.rules"

// shadowed reports whether the profile only records a rule.
func (p *profile) shadowed(rule string) bool {
	return slices.ContainsFunc(p.Shadow, func(prefix string) bool {
		return under(rule, prefix) || prefix == injectionRulesLayer && under(rule, "injection") && !slices.Contains(ownRules, rule)
	})
}

// under reports whether a dotted name is prefix, or is below it.
func under(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && (rest == "" || rest[0] == '.')
}

// in returns the phrase in the language of a text.
func (p Phrase) in(text string) string {
	if p.Chinese != "" && strings.ContainsFunc(text, isHan) {
		return p.Chinese
	}
	return p.English
}

// ends reports whether a text ends with the phrase, in either language.
func (p Phrase) ends(text string) bool {
	return strings.HasSuffix(text, p.English) || p.Chinese != "" && strings.HasSuffix(text, p.Chinese)
}

func isHan(r rune) bool    { return 0x4E00 <= r && r <= 0x9FFF }
func isLetter(r rune) bool { return (r|0x20) >= 'a' && (r|0x20) <= 'z' || r > 0x7F }
