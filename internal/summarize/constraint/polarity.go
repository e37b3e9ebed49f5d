package constraint

import "slices"

func (r *reader) readPolarity(s sense) {
	c := &r.clause
	switch s.role {
	case roleNot, roleAvoid:
		r.negate()
	case roleDeny:
		// Only a clause that opens with "not" or 不是, and goes straight on to the thing, rejects it.
		c.rejecting = r.at <= c.opening+1 && len(r.terms) == c.first && (r.peek(1).is(roleWord) || r.peek(1).senses == nil)
		c.denying = true
		r.negate()
	case roleAllergy:
		r.readAllergy()
	case roleWaive:
		c.traits |= waived
		r.negate()
	case roleReject:
		r.marks |= cued | switched
		r.endClause()
		r.negate()
		r.clause.rejecting = true
	case roleDrop:
		c.dropping = c.dropping || !r.justNegated()
	case roleCured:
		if !r.justNegated() && r.kind == KindHealth {
			c.traits |= cleared
		}
	case roleAllow:
		if !c.negated {
			c.traits |= allowed
		}
	case roleAny:
		c.indefinite = true
	default:
	}
}

// justNegated reports whether a negation has come, and nothing yet for it to apply to.
func (r *reader) justNegated() bool { return r.clause.negated && r.clause.negatedAt == len(r.terms) }

// negate starts a negation, or cancels one as in "don't avoid".
func (r *reader) negate() {
	c := &r.clause
	if r.justNegated() {
		c.negated = false
		c.traits |= allowed
		return
	}
	c.negated, c.negatedAt = true, len(r.terms)
	c.traits &^= allowed
	// The "-free" of "gluten-free" reaches back one word and no further.
	if r.peek(0).First == '-' && len(r.terms) > c.first {
		r.terms[len(r.terms)-1].stance, c.negated = avoided, false
	}
}

// readAllergy covers the whole clause, because the allergen may come before the word or after it.
func (r *reader) readAllergy() {
	c := &r.clause
	r.sawAllergy = true
	c.traits |= allergen
	if c.denying {
		c.traits |= cleared
	}
	for i := c.first; i < len(r.terms); i++ {
		r.terms[i].stance = avoided
	}
	c.negated, c.negatedAt, c.rejecting = true, -1, false
}

// leaveOldValue ends the first half of "from Monday to Friday" or 周一改成周五.
func (r *reader) leaveOldValue() {
	for i := r.clause.first; i < len(r.terms); i++ {
		if w := &r.terms[i]; w.class == value && !w.is(open) || r.clause.from && w.specific() {
			w.stance = dropped
			if r.clause.from {
				w.traits |= cleared
			}
		}
	}
	r.endClause()
}

func (r *reader) endClause() {
	c := &r.clause
	terms := r.terms[c.first:]
	if len(terms) == 0 && c.dropping && !r.has(switched) { // "as for the budget, forget it"
		terms = r.terms[r.previous:]
	}
	// "Mondays don't work" and 香菜不要 put the negation last.
	negatedLast := c.negated && !slices.ContainsFunc(r.terms[max(c.first, c.negatedAt):], func(w term) bool {
		return w.class != slotsName
	})
	for i := range terms {
		w := &terms[i]
		w.traits |= c.traits
		switch {
		case c.dropping || w.is(cleared) || w.class == slotsName && c.indefinite:
			w.stance = dropped
		case w.is(numeric) && w.slot != slotDay && w.slot != slotClock && w.stance == avoided && !c.rejecting && !w.is(waived):
			w.stance = wanted // "not over $50" asks for $50
		case negatedLast && w.specific() && w.class != condition && !w.is(numeric):
			w.stance = avoided
		}
	}
	for _, w := range terms {
		if w.stance == wanted {
			for _, id := range lexicon().excludes[w.id] {
				r.terms = append(r.terms, term{id: id, class: knownWord, stance: avoided, traits: implied, person: w.person, item: w.item})
			}
		}
	}
	r.item++
	r.previous = c.first
	*c = clause{first: len(r.terms), opening: r.at, traits: c.traits & aside}
}
