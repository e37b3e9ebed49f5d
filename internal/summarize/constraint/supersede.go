package constraint

import "slices"

// Supersedes returns, in order, the indexes of the earlier topics that a later one contradicts, replaces or
// withdraws. Earlier is oldest first. Repeat reports that later only says again what one of them says.
//
// In doubt it retires nothing: a reader can settle two constraints by their order, and cannot recover a lost one.
func Supersedes(later Topic, earlier []Topic) (indexes []int, repeat bool) {
	var rivals []rival
	for i := later.firstCompared(earlier); i < len(earlier); i++ {
		old := &earlier[i]
		switch {
		case later.repeats(old):
			repeat = true
		case old.kind == KindHealth:
			if later.endsHealthFact(old, earlier) {
				indexes = append(indexes, i)
			}
		case later.apart(old):
		case later.reverses(old):
			indexes = append(indexes, i)
		default:
			rivals = later.appendRivals(rivals, old, i)
		}
	}
	rivals = slices.DeleteFunc(rivals, func(r rival) bool {
		// "Thursday instead of Friday" has said which day it replaces.
		return slices.ContainsFunc(indexes, func(i int) bool { return earlier[i].wants(r.slot) })
	})
	for _, r := range rivals {
		indexes = append(indexes, r.index)
	}
	if last := len(earlier) - 1; len(indexes) == 0 && !repeat && last >= 0 && later.replacesUnknown(&earlier[last]) {
		indexes = append(indexes, last)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), repeat
}

// firstCompared returns how far back t is compared. A comparison costs the product of the two lengths, so long
// statements reach less far. A short one reaches past two hundred of ordinary length.
func (t *Topic) firstCompared(earlier []Topic) int {
	first := len(earlier)
	for pairs := 8192; pairs > 0 && first > 0; pairs -= len(t.terms) * len(earlier[first].terms) {
		first--
	}
	return first
}

// repeats reports whether t and old have the same terms, with the same stance and about the same people.
func (t *Topic) repeats(old *Topic) bool {
	if t.wording == old.wording {
		return true
	}
	within := func(a, b *Topic) bool {
		return !a.any(func(w *term) bool {
			return w.class != slotsName && !b.any(func(o *term) bool {
				return w.id == o.id && w.stance == o.stance && w.person == o.person && w.bound == o.bound
			})
		})
	}
	return t.kind == old.kind && t.any((*term).specific) && within(t, old) && within(old, t)
}

// apart reports whether the two are about different things, such as the hotel and the flight.
func (t *Topic) apart(old *Topic) bool {
	return t.any(func(w *term) bool {
		inFacet := func(o *term) bool { return o.class == thing && o.slot == w.slot && !o.is(doubles) }
		return w.class == thing && !w.is(doubles) && old.any(inFacet) && !t.any(func(v *term) bool {
			return v.slot == w.slot && old.any(func(o *term) bool { return o.id == v.id })
		}) && (w.slot != facetRate || !t.has(switched))
	})
}

// samePerson reports whether a later term can be about the person of an earlier one.
func (t *Topic) samePerson(w, old *term) bool {
	switch {
	case w.person == old.person:
		return true
	case w.person == 0:
		return !t.has(aboutSelf) || t.has(switched) || w.is(numeric)
	case old.person == 0:
		return t.has(switched) && !t.has(likes) || w.is(numeric) && t.has(cued)
	default:
		return w.person == someone || old.person == someone
	}
}

// reverses reports whether t withdraws what old says, or says its opposite.
func (t *Topic) reverses(old *Topic) bool {
	// Things count only where nothing more is said of them: "no hostels", "forget the cake".
	counts := func(in *Topic, w *term) bool {
		return w.specific() || w.class == thing && !in.any(func(v *term) bool { return v.item == w.item && v.class != thing })
	}
	opposes := func(w, o *term) bool {
		return w.meets(o) && counts(t, w) && t.samePerson(w, o) && o.stance != dropped && (w.stance != o.stance || w.is(waived) && o.class == slotsName) &&
			(!w.is(implied) || !o.is(implied)) && (t.has(cued) || !o.is(implied)) && !o.is(aside) &&
			(w.stance == dropped || counts(old, o) || t.has(cued))
	}
	opposed := func(o *term) bool { return t.mayMention(o) && t.any(func(w *term) bool { return opposes(w, o) }) }
	opposing := func(w *term) bool { return old.mayMention(w) && old.any(func(o *term) bool { return opposes(w, o) }) }
	if !old.any(opposed) || old.listsMoreThan(opposed) {
		return false
	}
	// A narrower statement is an exception, not a reversal: "I love coffee", then "no coffee after six".
	explicit := t.has(cued) || t.any(func(w *term) bool { return opposing(w) && (w.lifted() || w.is(allowed)) })
	if explicit && t.any(func(w *term) bool { return w.class != unknownWord && opposing(w) }) {
		return t.has(cued) || t.mostly(opposing, 50)
	}
	if explicit {
		return t.mostly(opposing, 50) || old.mostly(opposed, 50)
	}
	return t.mostly(opposing, 66) && old.mostly(opposed, 50)
}

// mostly reports whether a percentage of the terms pass a test, in some list item where one does.
func (t *Topic) mostly(test func(*term) bool, percent int) bool {
	return t.any(func(w *term) bool {
		passed, all := 0, 0
		for i := range t.terms {
			if v := &t.terms[i]; v.item == w.item && test(v) {
				passed, all = passed+1, all+1
			} else if v.item == w.item && v.specific() && !v.is(implied) {
				all++
			}
		}
		return passed > 0 && 100*passed >= percent*all
	})
}

// listsMoreThan reports whether t bans a known thing besides the opposed ones. Retiring "no onions or garlic"
// because garlic is fine again would lose the onions.
func (t *Topic) listsMoreThan(opposed func(*term) bool) bool {
	return t.any(func(w *term) bool {
		return w.class == knownWord && w.stance == avoided && !w.is(implied|aside) &&
			!t.any(func(v *term) bool { return (v.item == w.item || v.stance == wanted) && opposed(v) })
	})
}

// replacesUnknown covers choices that no slot describes: "the Hilton", then "book the Marriott instead".
func (t *Topic) replacesUnknown(last *Topic) bool {
	if last.kind == KindHealth || t.kind == KindHealth || !t.has(cued) || t.has(adds) || t.apart(last) {
		return false
	}
	chosen := func(w *term) bool {
		return w.stance == wanted && (w.class == unknownWord || w.class == knownWord || w.is(open))
	}
	named := func(w *term) bool { return w.is(proper) && w.stance == wanted }
	closed := func(w *term) bool { return w.class == value && !w.is(open) }
	if !t.any(chosen) || !last.any(chosen) || t.any(closed) || !t.samePerson(&t.terms[0], &last.terms[0]) {
		return false
	}
	if t.any(func(w *term) bool { return w.is(open) }) && last.any(func(w *term) bool { return w.class == value }) {
		return false // the slots have had their say
	}
	if t.any(named) && last.any(named) {
		return t.has(switched) || !t.has(likes)
	}
	if t.has(switched) && t.shared(last) > 0 {
		return true
	}
	return last.kind == KindChoice && t.kind == KindChoice && !last.any(closed) && !t.addsSubject(last)
}

// Reaches reports whether t is plainly about the same matter as old. Straight after a constraint, any value of its
// slot is a change of mind. Once the talk has moved on, a new time or price is more likely about something else.
func (t *Topic) Reaches(old *Topic) bool {
	const brief = 3                                  // terms
	if old.kind == KindHealth || t.onlyWithdraws() { // explicit, or it would end nothing at all
		return true
	}
	named := func(w *term) bool { return w.class != value && !w.is(implied|aside) }
	if t.any(func(w *term) bool { return named(w) && old.mentions(w) }) {
		return t.kind == old.kind || t.has(cued) || t.any((*term).lifted)
	}
	subject := func(w *term) bool { return w.class == thing || w.is(noun) }
	if t.any(subject) && old.any(subject) {
		return false
	}
	return t.kind == old.kind && t.kind != KindChoice && t.has(cued) || len(t.terms) <= brief && len(old.terms) <= brief && (t.kind == old.kind || t.has(cued))
}

// Names reports whether t is about old by name. Once other tasks have come between, nothing less ends a constraint.
func (t *Topic) Names(old *Topic) bool {
	if old.kind == KindHealth {
		return true
	}
	if t.has(hedged) {
		return false
	}
	likeness := t.meaning.Dot(&old.meaning)
	// All days are alike in meaning, so a bare one says nothing about a constraint that has a subject.
	worded := func(w *term) bool { return w.class != value }
	return likeness >= alike && t.any(worded) == old.any(worded) || t.any(func(w *term) bool {
		if w.class == slotsName {
			return old.mentions(w) || t.onlyWithdraws() && t.frees(w, old)
		}
		return !w.is(numeric|implied) && old.mentions(w) && (likeness >= related || w.class == knownWord || w.lifted() && w.specific())
	})
}
