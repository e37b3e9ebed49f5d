package constraint

import "weir/internal/detect"

// readNumber reads a number, if one starts here, as a value of the slot that its unit suggests.
func (r *reader) readNumber() bool {
	id, size := r.digits()
	if size == 0 {
		return false
	}
	first, next := r.peek(0), r.peek(size)
	w := term{id: id, class: value, slot: slotNumber, traits: numeric, bound: r.clause.bound}
	unit, hasUnit := next.sense(roleUnit)
	if hasUnit = hasUnit && (next.First != ':' || r.peek(size+1).Kind == detect.Number); hasUnit {
		w.slot = unit.slot
		size++
	}
	before, hasBefore := r.peek(-1).sense(roleBefore)
	switch {
	case hasBefore && (!hasUnit || before.slot == slotAmount && r.peek(-1).Kind == detect.Punct):
		w.slot = before.slot
	case hasUnit:
	case first.Kind != detect.Number && size == 1 && (first.Kind == detect.Han || first.First == 'o'):
		return false // "the blue one", 三亚
	case r.kind == KindBudget:
		w.slot = slotAmount
	}
	if w.slot == slotClock && r.peek(size).Kind == detect.Number {
		w.id = detect.Mix(w.id, r.peek(size).Hash)
		size++
	}
	if r.peek(size).Kind == detect.Han && r.peek(size).is(roleUpper) {
		w.bound = 1
	} else if r.peek(size).Kind == detect.Han && r.peek(size).is(roleLower) {
		w.bound = -1
	}
	if hasUnit && w.slot != slotAmount && w.slot != slotClock && w.slot != slotParty {
		w.id = detect.Mix(w.id, next.Hash) // two days are not two weeks
	}
	// 一晚 is "a night" as often as it is "one night".
	if first.First != '一' || size > 2 || w.slot == slotParty {
		r.add(w)
	}
	r.at += size - 1
	return true
}

// digits returns a hash of the number that starts here, and how many lexemes it takes.
func (r *reader) digits() (id uint64, size int) {
	for ; ; size++ {
		l := r.peek(size)
		numeral, spelled := l.sense(roleNumeral)
		switch {
		case spelled:
			id = detect.Mix(id, numeral.id)
		case l.Kind == detect.Number && (size == 0 || !l.Is(detect.SpaceBefore)):
			id = detect.Mix(id, l.Hash)
		case size > 0 && (l.First == ',' || l.First == '.') && l.End-l.Start == 1 && r.peek(size+1).Kind == detect.Number && !r.peek(size+1).Is(detect.SpaceBefore):
		default:
			return id, size
		}
	}
}
