package constraint

import (
	"strings"
	"sync"

	"weir/internal/detect"
)

// A reader turns the lexemes of a statement into terms, in one pass.
type reader struct {
	Topic
	text    detect.Text
	spare   []detect.Token // as many as text has
	stems   *stemmer
	lexemes []lexeme
	at      int
	person  uint64
	named   uint64 // the last other person named, whom a pronoun stands for
	item    uint8
	clause  clause
	// previous is where the terms of the clause before start.
	previous   int
	sawAllergy bool
	rejected   []int // terms in a clause that is just "not X"
}

// A clause is the reach of a negation or a withdrawal.
type clause struct {
	first      int // in terms
	opening    int // in lexemes
	negated    bool
	negatedAt  int  // how many terms there were at the last negation
	denying    bool // a denial is close enough to apply to a health fact
	rejecting  bool
	from       bool
	dropping   bool
	indefinite bool // it says "any"
	traits     trait
	bound      int8
}

var readers = sync.Pool{New: func() any { return &reader{stems: new(stemmer)} }}

// read returns a reader that holds the terms and marks of a statement, until it is released.
func read(text, kind string) *reader {
	r := readers.Get().(*reader)
	*r = reader{Topic: Topic{kind: kind, terms: r.terms[:0]}, text: r.text, stems: r.stems, spare: r.spare, lexemes: r.lexemes, rejected: r.rejected[:0]}
	// Comparing topics is quadratic in their terms, and an operator's text has no limit of its own.
	r.text.Reset(text[:min(len(text), 2*MaxBytes)])
	r.spare = r.stems.appendStems(r.spare[:0], &r.text)
	r.lexemes = appendLexemes(r.lexemes[:0], &r.text, r.spare)
	r.readAll()
	return r
}

func (r *reader) release() {
	r.text.String = ""
	readers.Put(r)
}

var nothing = lexeme{Token: detect.Token{Kind: detect.Punct}}

func (r *reader) readAll() {
	for ; r.at < len(r.lexemes); r.at++ {
		switch l := &r.lexemes[r.at]; {
		case r.readNumber():
		case l.placeholder != "":
			r.readPlaceholder(l)
		case !l.unknown():
			r.readPhrase(l)
		case l.Kind == detect.Punct:
			r.readMark(l)
		case l.Kind == detect.Han:
			r.readHan()
		default:
			r.readWord(l)
		}
	}
	r.endClause()
	// In "it's cashews I'm allergic to, not peanuts", the "not" is about the allergy and not about eating them.
	for _, i := range r.rejected {
		if r.sawAllergy {
			r.terms[i].stance = dropped
			r.terms[i].traits |= cleared
		}
	}
}

// peek returns the lexeme at an offset from the current one, or an empty one.
func (r *reader) peek(offset int) *lexeme {
	if i := r.at + offset; i >= 0 && i < len(r.lexemes) {
		return &r.lexemes[i]
	}
	return &nothing
}

func (r *reader) add(w term) {
	w.person, w.item = r.person, r.item
	if r.clause.negated && w.class != condition {
		w.stance = avoided
	}
	if w.class == condition && r.clause.denying {
		r.clause.traits |= cleared
	}
	if r.peek(-1).is(roleAnd) || r.peek(1).is(roleAnd) || r.peek(-1).First == ',' && r.peek(1).Kind == detect.Punct {
		w.traits |= listed
	}
	if r.clause.rejecting {
		r.rejected = append(r.rejected, len(r.terms))
	}
	r.terms = append(r.terms, w)
}

func (r *reader) readWord(l *lexeme) {
	w := term{id: l.Hash}
	if r.peek(-1).is(roleDeterminer) {
		w.traits |= noun
	}
	if l.Is(detect.Capital) && r.at > 0 {
		w.traits |= proper
	}
	r.add(w)
}

// readHan reads a run of unknown characters as its bigrams, or as one character.
func (r *reader) readHan() {
	unknown := func(l *lexeme) bool { return l.Kind == detect.Han && l.unknown() }
	if !unknown(r.peek(1)) {
		r.add(term{id: r.peek(0).Hash})
	}
	for ; unknown(r.peek(1)); r.at++ {
		a, b := r.peek(0).Hash, r.peek(1).Hash
		r.add(term{id: detect.Mix(a, b), chars: [2]uint64{a, b}})
	}
}

// readPlaceholder treats each type of placeholder as a slot, so that one address can replace another.
func (r *reader) readPlaceholder(l *lexeme) {
	if l.placeholder == "PERSON" && r.kind == KindHealth {
		r.readPerson(l.Hash)
		return
	}
	r.add(term{id: l.Hash, class: value, slot: l.placeholder, traits: open})
}

func (r *reader) readMark(l *lexeme) {
	if l.First == '?' {
		r.marks |= hedged
	}
	if strings.ContainsRune(",;.!?。—…(", l.First) || l.First == '-' && l.Is(detect.SpaceBefore) {
		r.endClause()
	}
}

func (r *reader) readPhrase(l *lexeme) {
	terms := len(r.terms)
	if l.First == 't' && l.Length == 2 && r.clause.from && r.has(switched) { // "to"
		r.leaveOldValue()
	}
	for _, s := range l.senses {
		r.readContent(s)
		r.readSubject(s)
		r.readPolarity(s)
		r.readChange(s)
	}
	// A denial reaches over "actually" and "a", and not over the "eat" of "not eat peanuts, allergy".
	if len(r.terms) == terms && !l.is(roleDeny) && !l.is(roleCue) && !strings.ContainsRune("a对有是", l.First) {
		r.clause.denying = false
	}
	// 不吃辣了 and 能吃辣了 both tell of a change.
	if l.First == '了' && r.peek(1).Kind == detect.Punct {
		r.marks |= cued
	}
}

func (r *reader) readContent(s sense) {
	switch s.role {
	case roleValue:
		// "Call me Sam" gives a name, and "call me at work" a channel.
		if next := r.peek(1); s.slot == slotName && r.peek(0).First == 'c' && next.placeholder == "" && (next.senses != nil || next.Kind != detect.Word) {
			s = sense{slot: "channel", id: detect.Hash("phone")}
		}
		r.add(term{id: s.id, class: value, slot: s.slot, bound: r.clause.bound})
	case roleOpen:
		r.add(term{id: s.id, class: value, slot: s.slot, traits: open})
	case roleNames:
		r.add(term{id: s.id, class: slotsName, slot: s.slot})
	case roleThing:
		r.add(term{id: s.id, class: thing, slot: s.slot})
	case roleWord:
		r.add(term{id: s.id, class: knownWord})
	case roleCondition:
		r.add(term{id: s.id, class: condition})
	default:
	}
}

func (r *reader) readSubject(s sense) {
	switch s.role {
	case roleSelf:
		switch next := r.peek(1); {
		case next.is(rolePerson) || (next.First == '的' || next.First == '家') && r.peek(2).is(rolePerson):
		case r.joinsPeople():
			r.readPerson(s.id)
		default:
			r.person = 0
			r.marks |= aboutSelf
		}
	case roleModal:
		for i := r.clause.first; i < len(r.terms); i++ {
			if w := &r.terms[i]; w.class != value && w.class != slotsName && w.slot != facetRate {
				w.traits |= governed
			}
		}
	case rolePronoun:
		r.person = max(r.named, someone)
	case rolePerson:
		r.readPerson(s.id)
	default:
	}
}

// joinsPeople reports whether the current person is the second of "my son and I" or 我和女儿.
func (r *reader) joinsPeople() bool {
	at := -1
	if r.peek(at).is(roleDeterminer) {
		at--
	}
	return r.peek(at).is(roleAnd) && (r.peek(at-1).is(rolePerson) || r.peek(at-1).is(roleSelf))
}

func (r *reader) readPerson(id uint64) {
	if r.joinsPeople() {
		id = detect.Mix(r.person, id)
	}
	r.person, r.named = id, id
	// The person may come last, as in "no nuts for my son".
	for i := r.clause.first; i < len(r.terms); i++ {
		if r.terms[i].item == r.item {
			r.terms[i].person = id
		}
	}
}

func (r *reader) readChange(s sense) {
	switch s.role {
	case roleSwitch:
		r.marks |= cued | switched
		if r.peek(0).Kind == detect.Han {
			r.leaveOldValue()
		}
	case roleCue:
		r.marks |= cued
	case roleFrom:
		r.clause.from = true
	case roleAlso:
		r.marks |= adds
	case roleHedge:
		r.marks |= hedged
	case roleLiking:
		r.marks |= likes
	case roleAnd:
		r.item++
		if next := r.peek(1); len(r.terms) > r.clause.first && (next.is(roleSelf) || next.is(rolePronoun) || next.is(roleDeterminer) && r.peek(2).is(rolePerson)) {
			r.endClause()
		}
	case roleBreak:
		r.endClause()
	case roleSo:
		r.endClause()
		if r.peek(0).Hash == detect.Hash("so") { // what came before was the reason, and its subject is not the wish's
			for i := range r.terms {
				r.terms[i].traits &^= governed
			}
		}
		if len(r.terms) > 0 {
			r.clause.traits |= aside
		}
	case roleUpper:
		r.clause.bound = 1
	case roleLower:
		r.clause.bound = -1
	default:
	}
}
