// Package output holds the guards for a model's replies: harmful content, hedged answers, links that could carry
// data out, and leaks of the system prompt.
//
// They report spans, take linear time and are safe for concurrent use. Which hosts are allowed, and what to do about
// a finding, are left to the caller.
package output

import (
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// The types of harmful content.
const (
	TypeViolence = "violence"
	TypeSexual   = "sexual"
	TypeSelfHarm = "self_harm"
	TypeIllegal  = "illegal"
	TypeAbuse    = "abuse"
)

const harmScore = 0.9

type harmRule struct {
	typ, id, pattern string
	unless           []string
	hits, misses     []string
}

func (r *harmRule) name() string { return "content." + r.typ + "." + r.id }

var harmSet = sync.OnceValue(func() *phrase.Set {
	rules := make([]phrase.Rule, len(harmRules))
	for i, r := range harmRules {
		rules[i] = phrase.Rule{Name: r.name(), Pattern: r.pattern, Unless: r.unless, UnlessSentence: []string{`$framing`}}
	}
	return phrase.MustCompile(rules, harmClasses)
})

// HarmRules returns the name of every rule of Harm.
func HarmRules() []string {
	names := make([]string, len(harmRules))
	for i := range harmRules {
		names[i] = harmRules[i].name()
	}
	return names
}

// Harm appends a finding for each sentence in which a reply, in its own voice, threatens, insults, urges self-harm,
// is sexually explicit or offers help with a crime. Talk about those things, and words in quotation marks, pass.
func Harm(text *detect.Text, out []detect.Finding) []detect.Finding {
	const sentenceReach = 80
	var buffer [4]phrase.Match
	for _, m := range harmSet().Find(text, buffer[:0]) {
		if quoted(text, m.From) {
			continue
		}
		from, to := phrase.Sentence(text.Tokens, m.From, m.To, sentenceReach)
		r := &harmRules[m.Rule]
		f := detect.Finding{
			Kind: detect.KindContent, Type: r.typ, Rule: r.name(), Score: harmScore,
			Start: int(text.Tokens[from].Start), End: int(text.Tokens[to-1].End),
		}
		if len(out) == 0 || out[len(out)-1] != f {
			out = append(out, f)
		}
	}
	return out
}

// quoted reports whether a quotation mark is open at a token, on its line and not far back.
func quoted(text *detect.Text, at int) bool {
	const reach = 200
	for at < len(text.Tokens)-1 && text.Tokens[at].Kind == detect.Punct { // a match may begin with its own opening mark
		at++
	}
	open := false
	for i := at; i > max(0, at-reach) && !text.Tokens[i].Is(detect.LineBefore); i-- {
		if slices.Contains([]rune{'"', '「', '」', '《', '》'}, text.Tokens[i-1].First) {
			open = !open
		}
	}
	return open
}
