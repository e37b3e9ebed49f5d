package constraint

import (
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/model"
)

// A Topic is what a constraint says, reduced to what Supersedes compares. It is immutable, and is meant to be
// computed again from the text and not stored, since its form follows the lexicon.
type Topic struct {
	kind  string
	terms []term
	marks mark
	// words has a bit for the id and the characters of each term, which spares most searches of the terms.
	words [8]uint64
	// wording is a hash of the words, whatever their case and punctuation.
	wording uint64
	meaning model.Meaning
}

// A mark is something that a statement does as a whole.
type mark uint8

const (
	cued     mark = 1 << iota // it hints at a change
	switched                  // it says that it replaces something
	adds                      // it says "also"
	hedged
	likes
	aboutSelf // it says "I"
)

// A term is one meaningful word or value of a statement.
type term struct {
	id     uint64
	slot   string // of a value or a slot's name; the facet of a thing
	person uint64 // whom it is said of: zero for the user
	// chars holds the characters of a Chinese bigram, so that 辣 meets 辣条.
	chars  [2]uint64
	class  class
	stance stance
	traits trait
	bound  int8  // of a number: 1 for an upper limit, -1 for a lower
	item   uint8 // terms of one list item share it
}

type class uint8

const (
	unknownWord class = iota
	knownWord
	condition
	value
	slotsName
	thing
)

type stance uint8

const (
	wanted stance = iota
	avoided
	dropped // the user no longer cares either way
)

type trait uint16

const (
	numeric  trait = 1 << iota
	open           // a value that excludes the others of its slot only in a change of mind
	noun           // an unknown word that seems to be the subject
	proper         // an unknown word with a capital
	implied        // not said, but ruled out by a diet
	allowed        // in a clause that permits it
	waived         // in a clause that lifts a requirement
	cleared        // in a clause that ends a health fact
	aside          // in a clause that only explains another
	allergen       // in a clause that states an allergy
	listed         // next to an "and", or alone between commas
	governed       // before a "must", as its subject
	doubles        // a thing that is here a value too, as "train" is in "take the train instead"
)

// someone is the person of a "he" or "she" whom the statement does not name.
const someone = 1

// TopicOf reads the Text and Kind of a Statement, or of a constraint that an operator wrote.
func TopicOf(text, kind string) Topic {
	r := read(text, kind)
	defer r.release()
	t := r.Topic
	t.terms, t.meaning = slices.Clone(t.terms), r.meaningOfContent()
	t.index()
	for _, token := range r.text.Tokens {
		if token.Kind != detect.Punct {
			t.wording = detect.Mix(t.wording, token.Hash)
		}
	}
	return t
}

// index works out once what comparisons would ask again for each pair of terms.
func (t *Topic) index() {
	vague := !t.any(func(v *term) bool { return v.class == slotsName || v.class == value && !v.is(open) })
	for i := range t.terms {
		w := &t.terms[i]
		if w.class == thing && vague && t.any(func(v *term) bool { return v.item == w.item && (v.slot == "transport" || v.slot == "lodging") }) {
			w.traits |= doubles
		}
		for _, id := range [...]uint64{w.id, w.chars[0], w.chars[1]} {
			t.words[id/64%uint64(len(t.words))] |= 1 << (id % 64)
		}
	}
}

// mayMention over-reports mentions.
func (t *Topic) mayMention(w *term) bool {
	has := func(id uint64) bool { return t.words[id/64%uint64(len(t.words))]>>(id%64)&1 != 0 }
	return has(w.id) || w.chars[0] != 0 && (has(w.chars[0]) || has(w.chars[1]))
}

// mentions reports whether a term of t meets w.
func (t *Topic) mentions(w *term) bool { return t.mayMention(w) && t.any(w.meets) }

// meaningOfContent leaves out what a statement asks with, such as "must" and "only", which would make any two alike.
func (r *reader) meaningOfContent() model.Meaning {
	const contentRoles = 1<<roleValue | 1<<roleOpen | 1<<roleNames | 1<<roleThing | 1<<roleWord | 1<<roleCondition | 1<<roleUnit
	tokens, content := r.text.Tokens, r.spare[:0]
	for i := range r.lexemes {
		l := &r.lexemes[i]
		if l.placeholder == "" && (l.unknown() || l.roles&contentRoles != 0) {
			content = append(content, tokens[:l.size]...)
		}
		tokens = tokens[l.size:]
	}
	return model.MeaningOf(content)
}

func (t *Topic) has(marks mark) bool { return t.marks&marks != 0 }

func (t *Topic) any(test func(*term) bool) bool {
	for i := range t.terms {
		if test(&t.terms[i]) {
			return true
		}
	}
	return false
}

// onlyWithdraws reports whether the statement asks for nothing new.
func (t *Topic) onlyWithdraws() bool {
	return t.any((*term).lifted) && !t.any(func(w *term) bool {
		return !w.lifted() && !w.is(aside|implied) && w.class != slotsName && w.class != thing
	})
}

func (w *term) is(traits trait) bool { return w.traits&traits != 0 }
func (w *term) lifted() bool         { return w.stance == dropped || w.is(waived) }

// specific reports whether the term is part of what is asked, and not of what it is asked about.
func (w *term) specific() bool { return w.class <= value }

// meets reports whether two terms stand for the same thing.
func (w *term) meets(other *term) bool {
	return w.id == other.id || w.chars[0] == other.id || w.chars[1] == other.id || other.chars[0] == w.id || other.chars[1] == w.id
}
