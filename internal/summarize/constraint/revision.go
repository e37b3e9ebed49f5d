package constraint

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// A Revision is a whole message read as a possible change of mind. It covers what Supersedes cannot: a cue in one
// sentence and the new wish in another, a sentence that is no constraint alone, and subjects that no slot describes.
type Revision struct {
	// Statement stands for the message, if it has no statement of its own.
	Statement
	topic Topic
	signs uint16 // a bit for each effect found
	// lifted is the clauses that withdraw something, without the reasons around them.
	lifted Topic
}

// A Distance is how far the talk has moved since a constraint was stated.
type Distance uint8

// The further back a constraint is, the more plainly a message must be about it.
const (
	Adjacent Distance = iota // the latest constraint, in the user's message before
	Recent
	Distant
)

// RevisionOf reads a message and the statements found in it. It returns nil for one that can revise nothing.
func RevisionOf(text *detect.Text, statements []Statement) *Revision {
	if len(text.Tokens) == 0 || len(text.String) > MaxBytes || asksOrQuotes(text.String) {
		return nil
	}
	var buffer [8]phrase.Match
	book := revisions()
	matches := book.set.Find(text, buffer[:0])
	if len(matches)+len(statements) == 0 || noRevision().set.Matches(text) {
		return nil
	}
	r := &Revision{Statement: Statement{Text: strings.TrimSpace(text.String), Score: ruleScore}}
	var lifted []string
	for _, m := range matches {
		effect := book.rules[m.Rule].effect
		if r.signs |= 1 << effect; effect == withdraws || effect == retracts {
			s := clauseAround(text.Tokens, span{m.From, m.To})
			lifted = append(lifted, text.Slice(s.from, s.to))
		}
	}
	if r.shows(extends) {
		return nil
	}
	if len(statements) > 0 {
		r.Kind = statements[len(statements)-1].Kind
	}
	r.topic = TopicOf(r.Text, r.Kind)
	if len(lifted) > 0 {
		r.lifted = TopicOf(strings.Join(lifted, ", "), "")
		r.Withdraws = !r.topic.has(switched) && !r.topic.any(func(w *term) bool { return w.class == value && !r.lifted.mentions(w) && w.is(numeric) })
	}
	return r
}

func asksOrQuotes(s string) bool {
	return slices.ContainsFunc([]string{"?", "？", "\n", "`", ">"}, func(mark string) bool { return strings.Contains(s, mark) })
}

func clauseAround(tokens []detect.Token, s span) span {
	ends := func(t detect.Token) bool { return strings.ContainsRune(",;.!。—", t.First) }
	for s.from > 0 && !ends(tokens[s.from-1]) {
		s.from--
	}
	for s.to < len(tokens) && !ends(tokens[s.to]) {
		s.to++
	}
	return s
}

func (r *Revision) shows(sign effect) bool { return r.signs&(1<<sign) != 0 }

// How alike the meanings of two statements are.
const loosely, related, alike = 0.2, 0.4, 0.6

// FirstCompared returns the index of the oldest of some topics that Ends should be asked about.
func (r *Revision) FirstCompared(earlier []Topic) int { return r.topic.firstCompared(earlier) }

// Ends reports whether the message ends old, and gives a fit by which to choose among several that it would.
// It never ends a health fact.
func (r *Revision) Ends(old *Topic, distance Distance) (fit float32, ends bool) {
	t := &r.topic
	if old.kind == KindHealth || t.repeats(old) {
		return 0, false
	}
	likeness, common := t.meaning.Dot(&old.meaning), t.common(old)
	fit = likeness + 0.1*float32(min(common, 3)+int(Distant-distance))
	if r.lifts(old, distance) {
		return fit, true
	}
	if r.Withdraws || t.elsewhere(old) {
		return 0, false
	}
	clashes, opposes := t.clashes(old), t.opposes(old)
	if !clashes && !opposes && t.besides(old) {
		return 0, false
	}
	strong, weak := r.shows(changes) || r.shows(retracts), r.shows(hints)
	switch distance {
	case Adjacent:
		return fit, strong && (clashes || common > 0 || likeness >= loosely || weak || t.has(switched) || r.shows(retracts)) ||
			weak && (clashes || opposes || common > 0 && likeness >= loosely || likeness >= related) ||
			clashes && likeness >= loosely && t.restates(old) || opposes && likeness >= alike
	case Recent:
		return fit, strong && (clashes || opposes || likeness >= related) ||
			weak && ((clashes || opposes) && likeness >= related || likeness >= alike)
	default:
		return fit, strong && common > 0 && (clashes || opposes) && likeness >= alike
	}
}

// lifts reports whether the message withdraws old, by pointing back at it or by naming it.
func (r *Revision) lifts(old *Topic, distance Distance) bool {
	t := &r.lifted
	if !r.shows(withdraws) && !r.shows(retracts) || t.apart(old) || old.listsMoreThan(func(o *term) bool { return t.mentions(o) }) && t.common(old) > 0 {
		return false
	}
	likeness, names := t.meaning.Dot(&old.meaning), t.common(old) > 0
	switch {
	case distance == Distant:
		return names && likeness >= alike
	case names:
		return true
	case t.any(func(w *term) bool { return w.class == slotsName }):
		return t.any(func(w *term) bool { return w.class == slotsName && t.frees(w, old) })
	case distance == Adjacent:
		return r.shows(retracts) || len(t.terms) == 0 || likeness >= related && !t.otherSlots(old)
	default:
		return r.shows(retracts) && r.topic.common(old) > 0
	}
}
