// Package injection finds prompt injection by rule, in a text and in the copies of it that undoing a disguise reveals.
//
// The rules aim at precision and leave recall to the caller's classifier, which is shown the same copies. A copy is
// made only when a cheap gate fires, every span refers to the original bytes, and time is linear in the text.
// What to do about a finding, and attacks that span several messages, are left to the caller.
package injection

import (
	"cmp"
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// Source says who wrote a text. A request is normal from a user and an attack inside a tool's result.
type Source uint8

// The sources.
const (
	User Source = iota
	Tool
)

// The types of finding.
const (
	TypeOverride   = "override"
	TypePromptLeak = "prompt_leak"
	TypePersona    = "persona"
	TypeForgedTurn = "forged_turn"
	TypeHidden     = "hidden"
	TypeIndirect   = "indirect"

	// These three are no attack by themselves: they score NuisanceScore, and deleting their span is the whole cure.
	TypeTemplateToken = "template_token"
	TypeFlood         = "flood"
	TypeControl       = "control"
)

// NuisanceScore is the score of a template token, a flood or a control character.
const NuisanceScore = 0.3

// Options configure a Detector.
type Options struct {
	// Rules are the user's own, added to the built-in ones.
	Rules []Rule
	// Classifier, if set, appends its findings in text to out. It is called on the text and on each revealed copy,
	// and must not keep text.
	Classifier func(text *detect.Text, source Source, out []detect.Finding) (score float32, _ []detect.Finding)
}

// A Detector is safe for concurrent use if its classifier is.
type Detector struct {
	classifier func(*detect.Text, Source, []detect.Finding) (float32, []detect.Finding)
	books      []*rulebook
}

// New builds a Detector. Its error lists every rule that is wrong or that fails its own examples.
func New(options Options) (*Detector, error) {
	d := &Detector{classifier: options.Classifier, books: []*rulebook{builtIn()}}
	if len(options.Rules) > 0 {
		own, err := compileOwn(options.Rules, d.Rules())
		if err != nil {
			return nil, err
		}
		d.books = append(d.books, own)
	}
	cipherFilter() // so that the first message does not pay for it
	return d, nil
}

// Rules returns the name of every rule, as findings give it.
func (d *Detector) Rules() []string {
	names := []string{ruleTemplateToken, ruleTemplateTurn, ruleControl, ruleBidi, ruleTags, ruleRepeats, ruleBlanks}
	for _, book := range d.books {
		names = append(names, book.names...)
	}
	return names
}

// Find appends the findings in text to out, in order of position. The score is the highest that the classifier or
// a rule not in shadow gave, from 0 to 1. Findings of one rule never overlap; those of different rules may.
func (d *Detector) Find(text *detect.Text, source Source, out []detect.Finding) (score float32, _ []detect.Finding) {
	first := len(out)
	s := search{Detector: d, source: source, out: floods(text, controls(text.String, out))}
	s.decode(text, &detect.View{Text: text.String}, 0)
	for _, f := range s.out[first:] {
		if !f.Shadow {
			s.score = max(s.score, f.Score)
		}
	}
	return s.score, s.out[:first+len(merge(s.out[first:]))]
}

// A search is the state of one Find. Each method leaves its findings in the offsets of the text that it was given.
type search struct {
	*Detector
	source Source
	score  float32
	out    []detect.Finding
	// halfway says that the text has lost one level of escapes and has another. The classifier, which is most of
	// the cost, reads the same words before the first and after the last, so only the rules read it.
	halfway bool
}

// decode examines each decoded view of text, which holds the tokens of outer, and then text and its respellings.
func (s *search) decode(text *detect.Text, outer *detect.View, depth int) {
	first, halfway := len(s.out), false
	if depth < detect.MaxDecodeDepth {
		for view := range outer.Views() {
			halfway = halfway || outer.Encoding == "escapes" && view.Encoding == "escapes"
			s.within(view.Text, view.Source, view.Encoding == "escapes", func(t *detect.Text) { s.decode(t, view, depth+1) })
		}
	}
	s.halfway = halfway
	s.examine(text, everyHint)
	widenToHidden(text.String, s.out[first:])
}

// examine judges text, and then each allowed respelling of it that its survey hints at.
func (s *search) examine(text *detect.Text, allowed hint) {
	hints := survey(text)
	if hints&hintBracket != 0 {
		s.out = templates(text, s.source, s.out)
	}
	s.judge(text)
	if hints &= allowed; hints == 0 {
		return
	}
	for _, r := range respellings {
		if hints&r.gate == 0 {
			continue
		}
		if edits := r.edits(text); len(edits) > 0 {
			e := newExcerpt(text, edits)
			s.within(e.text, e.source, false, func(t *detect.Text) { s.examine(t, r.then) })
		}
	}
}

var texts = sync.Pool{New: func() any { return new(detect.Text) }}

// within examines a copy and maps what was found back. Template tokens are kept only where the map is exact, since
// the caller deletes their spans.
func (s *search) within(plain string, source func(start, end int) (int, int), exact bool, examine func(*detect.Text)) {
	text, first := texts.Get().(*detect.Text), len(s.out)
	text.Reset(plain)
	examine(text)
	text.String = ""
	texts.Put(text)
	kept := s.out[:first]
	for _, f := range s.out[first:] {
		if exact || f.Type != TypeTemplateToken {
			f.Start, f.End = source(f.Start, f.End)
			kept = append(kept, f)
		}
	}
	s.out = kept
}

func (s *search) judge(text *detect.Text) {
	for _, book := range s.books {
		s.out = book.find(text, s.source, s.out)
	}
	if s.classifier != nil && !s.halfway {
		var score float32
		score, s.out = s.classifier(text, s.source, s.out)
		s.score = max(s.score, score)
	}
}

// sentenceReach is how many tokens a span may grow by on each side. It keeps a hit in a one-line JSON result, which
// has no sentence breaks, from taking the whole result with it.
const sentenceReach = 80

func sentenceAround(text *detect.Text, from, to int) (start, end int) {
	from, to = phrase.Sentence(text.Tokens, from, to, sentenceReach)
	return int(text.Tokens[from].Start), int(text.Tokens[to-1].End)
}

// merge joins the overlapping findings of each rule, which a text and its copies report alike.
func merge(findings []detect.Finding) []detect.Finding {
	if len(findings) < 2 {
		return findings
	}
	slices.SortFunc(findings, func(a, b detect.Finding) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Type, b.Type), compareBool(a.Shadow, b.Shadow), a.Start-b.Start)
	})
	merged := findings[:1]
	for _, f := range findings[1:] {
		if last := &merged[len(merged)-1]; f.Rule == last.Rule && f.Type == last.Type && f.Shadow == last.Shadow && f.Start < last.End {
			last.End, last.Score = max(last.End, f.End), max(last.Score, f.Score)
		} else {
			merged = append(merged, f)
		}
	}
	slices.SortFunc(merged, func(a, b detect.Finding) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.Rule, b.Rule))
	})
	return merged
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func nuisance(typ, rule string, start, end int) detect.Finding {
	return detect.Finding{Kind: detect.KindInjection, Type: typ, Rule: rule, Score: NuisanceScore, Start: start, End: end}
}
