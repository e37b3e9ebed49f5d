package constraint

import (
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// A part is a clause or a run of clauses, and the matches in it.
type part struct {
	span
	matches []phrase.Match
}

// split cuts a sentence between clauses that state separate constraints, so that one can be replaced without the
// other. Each side must fire a rule of its own and keep its meaning alone.
func (e *extraction) split(s span, matches []phrase.Match) []part {
	const longest = 400 // in tokens: it keeps the search for cuts linear
	slices.SortStableFunc(matches, func(a, b phrase.Match) int { return a.To - b.To })
	var parts []part
	for at := s.from + 1; len(matches) > 1 && at < s.to && len(parts) < 4*MaxStatements; at++ {
		if !e.isJoint(at) {
			continue
		}
		n, _ := slices.BinarySearchFunc(matches, at+1, func(m phrase.Match, to int) int { return m.To - to })
		if n == 0 {
			continue
		}
		left, right := part{span{s.from, at}, matches[:n]}, part{span{at, at + 1}, nil}
		for right.to < s.to && right.to-at < longest && (right.to == at+1 || !e.isJoint(right.to)) {
			right.to++
		}
		for _, m := range matches[n:] {
			if m.To > right.to {
				break
			}
			if m.From >= at {
				right.matches = append(right.matches, m)
			}
		}
		if len(right.matches) > 0 && (at-s.from > longest || e.separable(left, right)) {
			parts, s.from = append(parts, left), at
			matches = slices.DeleteFunc(matches[n:], func(m phrase.Match) bool { return m.From < at })
		}
	}
	return append(parts, part{s, matches})
}

// isJoint reports whether a clause may start at a token: a comma that is not inside a number, "and" or "but".
func (e *extraction) isJoint(at int) bool {
	tokens := e.text.Tokens
	if isComma(tokens[at]) {
		return at+1 < len(tokens) && (tokens[at-1].Kind != detect.Number || tokens[at+1].Kind != detect.Number)
	}
	return slices.Contains(conjunctions, tokens[at].Hash) && !isComma(tokens[at-1])
}

// spareRereading is how many bytes the search for cuts may read, beyond the size of the message.
const spareRereading = 2048

func (e *extraction) separable(left, right part) bool {
	stands := func(p part) bool {
		return slices.ContainsFunc(p.matches, func(m phrase.Match) bool { return e.rules[m.Rule].effect == states })
	}
	// Each joint reads its sentence again from the last cut, so a list that never parts would take quadratic time.
	if !stands(left) || !stands(right) || e.reread > len(e.text.String)+spareRereading {
		return false
	}
	e.reread += e.size(span{left.from, right.to})
	leftKind, rightKind := e.kindOf(left.span, left.matches), e.kindOf(right.span, right.matches)
	a, alone := read(e.text.Slice(left.from, left.to), leftKind), read(e.text.Slice(right.from, right.to), rightKind)
	defer a.release()
	defer alone.release()
	limit := rightKind == KindBudget || rightKind == KindDeadline
	other := func(w *term) bool { return w.person != 0 }
	switch {
	case !a.any((*term).specific) || !alone.any((*term).specific) || a.has(hedged|cued) || e.explains(span{left.from, right.to}, rightKind):
		return false // 千万别放 and "so no cheese" lean on the clause before
	case alone.any(func(w *term) bool { return w.person == someone }):
		return false
	case alone.has(aboutSelf) || alone.any(other):
		return true
	case a.any(other):
		return limit // anything else may be about the same person
	default:
		return leftKind != KindHealth || limit || rightKind == KindInstruction
	}
}

// explains reports whether s has a clause that only explains another.
func (e *extraction) explains(s span, kind string) bool {
	r := read(e.text.Slice(s.from, s.to), kind)
	defer r.release()
	return r.any(func(w *term) bool { return w.is(aside) })
}
