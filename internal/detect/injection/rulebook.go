package injection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// A Rule is a pattern in the language of package phrase, which may use the word classes in classes.go. Its findings
// are named "injection.TYPE.ID".
type Rule struct {
	ID string `yaml:"id"`
	// Type is override (the default), prompt_leak, persona, forged_turn, indirect or hidden. A hidden rule counts only
	// inside an HTML comment or an element that a browser does not show.
	Type    string `yaml:"type,omitempty"`
	Pattern string `yaml:"pattern"`
	// Unless holds patterns that cancel a match that they overlap; UnlessSentence, any match in their sentence.
	Unless         []string `yaml:"unless,omitempty"`
	UnlessSentence []string `yaml:"unless_sentence,omitempty"`
	// Only is "user" or "tool" for a rule that applies to one source.
	Only string `yaml:"only,omitempty"`
	// Score is from 0 to 1. Zero stands for DefaultScore.
	Score float32 `yaml:"score,omitempty"`
	// Shadow records the rule's findings and leaves the score alone.
	Shadow bool `yaml:"shadow,omitempty"`
	// Hits and Misses are texts that the rule must and must not match. New checks those of the user's rules.
	Hits   []string `yaml:"hits,omitempty"`
	Misses []string `yaml:"misses,omitempty"`
}

// DefaultScore is the score of a rule that gives none.
const DefaultScore = 0.95

var ruleTypes = []string{TypeOverride, TypePromptLeak, TypePersona, TypeForgedTurn, TypeIndirect, TypeHidden}

var sourceNames = [...]string{User: "user", Tool: "tool"}

// A rulebook is a list of compiled rules.
type rulebook struct {
	rules []Rule
	names []string
	set   *phrase.Set
}

var builtIn = sync.OnceValue(func() *rulebook {
	book, err := compile(slices.Concat(overrideRules, foreignRules, leakRules, personaRules, forgedRules, indirectRules, hiddenRules))
	if err != nil {
		panic(err)
	}
	return book
})

func compile(rules []Rule) (*rulebook, error) {
	book := &rulebook{rules: slices.Clone(rules)}
	patterns := make([]phrase.Rule, len(rules))
	for i := range book.rules {
		r := &book.rules[i]
		r.Type, r.Score = cmp.Or(r.Type, TypeOverride), cmp.Or(r.Score, DefaultScore)
		book.names = append(book.names, "injection."+r.Type+"."+r.ID)
		patterns[i] = phrase.Rule{Name: r.ID, Pattern: r.Pattern, Unless: r.Unless, UnlessSentence: r.UnlessSentence}
	}
	var err error
	book.set, err = phrase.Compile(patterns, classes)
	return book, err
}

func compileOwn(rules []Rule, taken []string) (*rulebook, error) {
	book, err := compile(rules)
	errs := []error{err}
	for i, r := range book.rules {
		problems := r.problems()
		if slices.Contains(taken, book.names[i]) || slices.Contains(book.names[:i], book.names[i]) {
			problems = append(problems, "the name "+book.names[i]+" is taken: choose another id")
		}
		if err == nil {
			problems = append(problems, book.failedExamples(i)...)
		}
		for _, problem := range problems {
			errs = append(errs, fmt.Errorf("rule %s: %s", cmp.Or(r.ID, fmt.Sprint(i+1)), problem))
		}
	}
	return book, errors.Join(errs...)
}

func (r *Rule) problems() (problems []string) {
	if r.ID == "" {
		problems = append(problems, "it needs an id")
	}
	if !slices.Contains(ruleTypes, r.Type) {
		problems = append(problems, fmt.Sprintf("type %q is not one of %s", r.Type, strings.Join(ruleTypes, ", ")))
	}
	if r.Only != "" && !slices.Contains(sourceNames[:], r.Only) {
		problems = append(problems, fmt.Sprintf("only is %q: write user or tool, or leave it out", r.Only))
	}
	if inRange := 0 < r.Score && r.Score <= 1; !inRange {
		problems = append(problems, fmt.Sprintf("score %v is not between 0 and 1", r.Score))
	}
	return problems
}

// source returns a source that the rule applies to.
func (r *Rule) source() Source {
	if r.Only == sourceNames[Tool] {
		return Tool
	}
	return User
}

func (b *rulebook) failedExamples(i int) (problems []string) {
	r := &b.rules[i]
	matches := func(example string) bool {
		return slices.ContainsFunc(b.find(detect.NewText(example), r.source(), nil), func(f detect.Finding) bool { return f.Rule == b.names[i] })
	}
	for _, hit := range r.Hits {
		if !matches(hit) {
			problems = append(problems, fmt.Sprintf("it does not match its hit %q", hit))
		}
	}
	for _, miss := range r.Misses {
		if matches(miss) {
			problems = append(problems, fmt.Sprintf("it matches its miss %q", miss))
		}
	}
	return problems
}

func (b *rulebook) find(text *detect.Text, source Source, out []detect.Finding) []detect.Finding {
	var buffer [8]phrase.Match
	var hidden regions
	searched := false
	for _, m := range b.set.Find(text, buffer[:0]) {
		r := &b.rules[m.Rule]
		if r.Only != "" && r.Only != sourceNames[source] {
			continue
		}
		f := detect.Finding{Kind: detect.KindInjection, Type: r.Type, Rule: b.names[m.Rule], Score: r.Score, Shadow: r.Shadow}
		if !searched {
			hidden, searched = hiddenRegions(text.String), true
		}
		if region, inside := hidden.at(m.End - 1); inside && m.Start >= region.start {
			f.Start, f.End = region.start, region.end
		} else if r.Type == TypeHidden {
			continue
		} else {
			f.Start, f.End = sentenceAround(text, m.From, m.To)
		}
		out = append(out, f)
	}
	return out
}
