package constraint

// common counts the terms of t that old has too, other than numbers.
func (t *Topic) common(old *Topic) int {
	n := 0
	for i := range t.terms {
		if w := &t.terms[i]; !w.is(numeric|implied) && w.slot != facetRate && old.mentions(w) {
			n++
		}
	}
	return n
}

// elsewhere reports whether t is plainly about another thing or person than old.
func (t *Topic) elsewhere(old *Topic) bool {
	return t.apart(old) && !t.keepsThing(old) || t.ownSubject(old) || t.addsSubject(old) && t.any(func(w *term) bool { return w.class == thing && w.slot == facetItem }) ||
		t.any(func(w *term) bool { return w.is(allergen) || w.class == condition }) ||
		t.otherPerson(old)
}

// otherPerson reports whether t is one clause about somebody else. In a longer one, a person is often just the reason.
func (t *Topic) otherPerson(old *Topic) bool {
	return len(t.terms) > 0 && len(old.terms) > 0 && !t.any(func(w *term) bool {
		return w.person <= someone || w.person == old.terms[0].person || w.item != t.terms[0].item && !t.has(likes)
	})
}

// keepsThing reports whether t names the same item as old, so that any other is part of its reason.
func (t *Topic) keepsThing(old *Topic) bool {
	return t.any(func(w *term) bool { return w.class == thing && w.slot == facetItem && old.mentions(w) })
}

// ownSubject reports whether t requires something of a subject that old does not mention.
func (t *Topic) ownSubject(old *Topic) bool {
	return t.any(func(w *term) bool { return w.is(governed) }) && !t.any(func(w *term) bool { return w.is(governed) && old.mentions(w) })
}

// clashes reports whether t gives another value for a slot that old fills.
func (t *Topic) clashes(old *Topic) bool {
	return t.any(func(w *term) bool {
		return w.class == value && w.stance == wanted && !old.mentions(w) && old.any(func(o *term) bool {
			if o.class != value || o.stance != wanted || w.bound*o.bound < 0 || w.is(open) && t.has(likes) && old.has(likes) {
				return false
			}
			if w.slot == slotNumber && o.slot == slotNumber || w.is(open) {
				return w.slot == o.slot && (!t.any(func(v *term) bool { return v.item == w.item && v.is(noun|proper) && !old.mentions(v) }) || t.has(cued))
			}
			return w.slot == o.slot || overlap(w, o) && !old.wants(w.slot) && (w.slot != slotDay && o.slot != slotDay || t.has(switched))
		})
	})
}

// restates reports whether t fills a slot of old in a clause with no subject of its own.
func (t *Topic) restates(old *Topic) bool {
	return t.any(func(w *term) bool {
		return w.class == value && w.stance == wanted && old.wants(w.slot) &&
			!t.any(func(v *term) bool { return v.item == w.item && v.isSubject() && !old.mentions(v) })
	})
}

// opposes reports whether t asks for something that old rules out.
func (t *Topic) opposes(old *Topic) bool {
	opposed := func(o *term) bool {
		return o.stance == avoided && !o.is(aside|numeric) && o.specific() && t.mayMention(o) && t.any(func(w *term) bool { return w.stance == wanted && w.meets(o) })
	}
	return old.any(opposed) && !old.listsMoreThan(opposed) && old.mostly(opposed, 33)
}

// besides reports whether t and old can both hold, given that they neither clash nor oppose.
func (t *Topic) besides(old *Topic) bool {
	asks := func(w *term) bool { return w.stance == wanted && w.class != thing && !w.is(governed) }
	bans := func(w *term) bool { return w.stance == avoided && w.specific() }
	return t.otherSlots(old) || !t.any(asks) || !old.any(asks) && old.any(bans) || t.has(likes) && old.has(likes) ||
		old.any(func(o *term) bool { return o.is(implied) }) ||
		old.any(func(o *term) bool { return o.class == value && o.stance == wanted }) && !old.any(func(o *term) bool {
			return o.class == value && !t.any(func(w *term) bool { return w.id == o.id && w.stance == o.stance })
		})
}

// otherSlots reports whether both fill slots, and none of the same.
func (t *Topic) otherSlots(old *Topic) bool {
	fills := func(w *term) bool { return w.class == value }
	if t.any(func(w *term) bool { return fills(w) && !w.is(open) }) && !old.any(fills) {
		return t.any(func(w *term) bool { return w.slot == slotDay || w.slot == slotClock }) || t.common(old) == 0 && t.meaning.Dot(&old.meaning) < related
	}
	return t.any(fills) && old.any(fills) && !t.any(func(w *term) bool {
		return fills(w) && old.any(func(o *term) bool { return fills(o) && o.slot == w.slot })
	})
}
