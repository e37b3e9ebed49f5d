package constraint

import "slices"

// endsHealthFact reports whether t says outright that everything old states about someone's health is over.
// A part is not enough: retiring "allergic to nuts and eggs" for the eggs would lose the nuts.
func (t *Topic) endsHealthFact(old *Topic, earlier []Topic) bool {
	if t.has(hedged) {
		return false
	}
	facts := old.healthFacts()
	ended := func(o *term) bool {
		return t.mayMention(o) && t.any(func(w *term) bool {
			return w.id == o.id && t.ends(w, o) && (w.person == o.person || w.person == someone && onlyPatient(o, earlier))
		})
	}
	if t.changesDose(old) {
		return true
	}
	return len(facts) > 0 && !slices.ContainsFunc(facts, func(o term) bool {
		if o.class != unknownWord {
			return !ended(&o)
		}
		return !old.mostly(func(v *term) bool { return v.item == o.item && ended(v) }, 50)
	})
}

// ends reports whether the later term w undoes the health fact o, which is the same word.
func (t *Topic) ends(w, o *term) bool {
	if o.stance == dropped { // the fact is that it was over, and now it is back
		return w.stance != dropped && t.kind == KindHealth && !w.is(allowed)
	}
	// Being able to eat peanut oil says nothing about peanuts.
	qualified := t.any(func(v *term) bool { return v.item == w.item && v.specific() && v.id != w.id && w.class == knownWord })
	if w.is(cleared) {
		return !qualified || !t.any(func(v *term) bool { return v.item == w.item && v.class == knownWord && v.id != w.id })
	}
	return o.stance == avoided && w.stance == wanted && w.is(allowed) && t.has(cued) && !qualified
}

// healthFacts returns the terms that a health statement stands or falls with, leaving out its advice.
func (t *Topic) healthFacts() []term {
	known := func(w *term) bool { return w.class == knownWord || w.class == condition || w.is(open) }
	hasCondition := t.any(func(w *term) bool { return w.class == condition })
	var facts []term
	for i := range t.terms {
		w := &t.terms[i]
		switch {
		case !w.specific() || w.is(implied|numeric):
		case w.class == condition || w.is(allergen) && known(w):
			facts = append(facts, *w)
		case w.is(aside) || hasCondition && w.stance == avoided && !w.is(allergen):
			// "I'm pregnant, so no raw fish" ends with the pregnancy.
		case known(w):
			facts = append(facts, *w)
		case w.class == unknownWord && !t.any(func(v *term) bool { return v.item == w.item && known(v) }) && (len(facts) == 0 || w.is(allergen|listed)):
			facts = append(facts, *w)
		}
	}
	return facts
}

// onlyPatient reports whether o is about the one other person who has health facts, whom "she" must then mean.
func onlyPatient(o *term, earlier []Topic) bool {
	return o.person != 0 && !slices.ContainsFunc(earlier, func(other Topic) bool {
		return other.kind == KindHealth && other.any(func(v *term) bool { return v.id == o.id && v.person != 0 && v.person != o.person })
	})
}

// changesDose reports whether t gives a new dose of the only thing that old names.
func (t *Topic) changesDose(old *Topic) bool {
	const dose = "dose"
	if !t.has(cued) || t.has(adds) || !t.wants(dose) || !old.wants(dose) {
		return false
	}
	facts := old.healthFacts()
	return len(facts) > 0 && !slices.ContainsFunc(facts, func(o term) bool {
		return !t.any(func(w *term) bool { return w.id == o.id && w.person == o.person })
	})
}
