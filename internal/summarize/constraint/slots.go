package constraint

import "slices"

// A rival is an earlier statement that gives a slot another value than the later one does.
type rival struct {
	slot          string
	index, shared int
}

// appendRivals adds old for each slot that t takes from it. A slot has one rival, the one that shares most with t
// or else the latest, since "make it $600" changes one budget however many there are.
func (t *Topic) appendRivals(rivals []rival, old *Topic, index int) []rival {
	if !t.any(func(w *term) bool { return w.class == value || w.class == slotsName }) {
		return rivals
	}
	m := t.matterOf(old)
	for i := range t.terms {
		slot, ok := t.takesSlot(&t.terms[i], old, m)
		if !ok {
			continue
		}
		r := rival{slot, index, m.shared}
		if at := slices.IndexFunc(rivals, func(other rival) bool { return other.slot == slot }); at < 0 {
			rivals = append(rivals, r)
		} else if r.shared >= rivals[at].shared {
			rivals[at] = r
		}
	}
	return rivals
}

// takesSlot returns the slot of old that w empties or fills anew.
func (t *Topic) takesSlot(w *term, old *Topic, m matter) (string, bool) {
	if w.class == slotsName {
		return w.slot, t.frees(w, old) && !t.addsSubject(old)
	}
	if w.class != value || w.stance == dropped || w.is(aside) && !t.has(cued) || !m.same || m.exceptDays && w.slot == slotDay {
		return "", false
	}
	if w.slot == slotName {
		return slotName, w.stance == wanted && old.wants(slotName)
	}
	if old.any(func(o *term) bool { return o.id == w.id && o.stance == w.stance && o.bound == w.bound }) && !t.narrows(w, old) {
		return "", false
	}
	for i := range old.terms {
		if o := &old.terms[i]; o.class == value && t.competes(w, o, old, m) && t.samePerson(w, o) {
			return o.slot, true
		}
	}
	return "", false
}

// narrows reports whether t picks one of several values that old offered: "Monday or Friday", then "make it Friday".
func (t *Topic) narrows(w *term, old *Topic) bool {
	return t.has(switched) && old.any(func(o *term) bool { return o.slot == w.slot && o.id != w.id && o.class == value })
}

// frees reports whether w, the name of a slot, lifts what old asks of it: "forget the budget", "any seat will do".
func (t *Topic) frees(w *term, old *Topic) bool {
	if w.stance == wanted || t.any(func(v *term) bool { return v.class == value && v.slot == w.slot }) {
		return false
	}
	if w.stance == avoided && !w.is(waived) && t.any(func(v *term) bool { return v.item == w.item && v.class == value }) {
		return false
	}
	return w.slot == slotAmount && old.kind == KindBudget || w.slot == slotDay && old.kind == KindDeadline ||
		old.any(func(o *term) bool {
			return o.class == value && (o.slot == w.slot || w.slot == slotTime && o.slot == slotClock)
		})
}

// competes reports whether the later value w excludes the earlier value o.
func (t *Topic) competes(w, o *term, old *Topic, m matter) bool {
	cue := t.has(cued)
	switch {
	case o.stance == dropped || w.id == o.id || t.has(adds) && !t.has(switched):
		return false
	case w.stance != o.stance || w.stance == avoided && !w.is(numeric):
		return false // two things can both be ruled out
	case w.bound*o.bound < 0:
		return false // "after nine" and "before five" are the ends of one range
	case w.slot != o.slot:
		return cue && !old.wants(w.slot) && !t.wants(o.slot) && overlap(w, o)
	case w.is(open) && t.has(likes) && old.has(likes):
		return t.has(switched) || cue && w.slot == "color"
	case w.is(open) || w.slot == slotNumber:
		return cue || t.kind == KindChoice && old.kind == KindChoice && m.shared > 0
	default:
		// Without a cue, "Friday the 12th" only adds to "Friday".
		return cue || (w.is(numeric) || !w.is(allowed)) && !t.any(func(v *term) bool { return v.id == o.id })
	}
}

// overlap reports whether values of two slots can answer one question, as 3pm and "morning" do.
func overlap(w, o *term) bool {
	either := func(a, b string) bool { return w.slot == a && o.slot == b || w.slot == b && o.slot == a }
	return w.is(numeric) && o.is(numeric) && (w.slot == slotNumber || o.slot == slotNumber) ||
		either(slotClock, slotTime) || either(slotDay, "duration") || either("delivery", "shipping") || either("length", "format")
}

func (t *Topic) wants(slot string) bool {
	return t.any(func(w *term) bool { return w.class == value && w.slot == slot && w.stance == wanted })
}

// A matter is how the subject of a statement stands to that of an earlier one.
type matter struct {
	shared int
	// same says that their values are for the same thing; exceptDays, that a day is too common a value to tell.
	same, exceptDays bool
}

func (t *Topic) matterOf(old *Topic) matter {
	m := matter{shared: t.shared(old)}
	lacks := func(a, b *Topic) bool { return a.any(func(w *term) bool { return w.isSubject() && !b.mentions(w) }) }
	switch {
	case t.has(cued):
		m.same = !t.addsSubject(old)
	case t.ownSubject(old) && old.ownSubject(t): // with no cue, a statement that brings a subject of its own is a new constraint
	case m.shared > 0:
		m.same = !lacks(t, old) || !lacks(old, t)
	default:
		m.same, m.exceptDays = !lacks(t, old), t.kind != old.kind
	}
	return m
}

// addsSubject reports whether each has a subject and they share none.
func (t *Topic) addsSubject(old *Topic) bool {
	item := t.firstValueItem()
	own := func(w *term) bool {
		return w.class == thing && w.slot == facetItem && !w.is(doubles) || w.is(noun) && !t.has(switched) && w.item == item
	}
	return t.any(own) && old.any(func(o *term) bool { return o.class == thing && o.slot != facetRate || o.is(noun) }) && t.shared(old) == 0
}

// firstValueItem returns the list item of the first value or slot name, where a noun is the subject and not part
// of an excuse.
func (t *Topic) firstValueItem() uint8 {
	for _, w := range t.terms {
		if w.class == value || w.class == slotsName {
			return w.item
		}
	}
	return 0
}

func (w *term) isSubject() bool {
	return !w.is(aside) && (w.class == thing && w.slot != facetRate || w.is(noun|proper) || w.chars[0] != 0)
}

// shared counts the words and things of t that old mentions too.
func (t *Topic) shared(old *Topic) int {
	n := 0
	for i := range t.terms {
		if w := &t.terms[i]; w.class != value && w.class != slotsName && w.slot != facetRate && old.mentions(w) {
			n++
		}
	}
	return n
}
