package phrase

import (
	"cmp"
	"math/bits"
	"slices"

	"weir/internal/detect"
)

// A span is a run of tokens that matches a term, or the first steps of a pattern.
type span struct {
	from, to int32
	slack    int32 // the gaps before optional terms that were left out, which the next term may use
}

// A search is the working memory of one Find.
type search struct {
	*Set
	tokens   []detect.Token
	from, to int32 // the sentence
	hits     []hit
	barred   []bool // by token of the sentence

	places, reached, next, found []span
}

// Find appends the matches in text to out, by sentence and then by rule. The matches of one rule do not overlap,
// and each starts as late as it can.
func (s *Set) Find(text *detect.Text, out []Match) []Match {
	if len(s.rules) == 0 {
		return out
	}
	w, _ := s.searches.Get().(*search)
	if w == nil {
		w = &search{Set: s}
	}
	w.tokens = text.Tokens
	var to int
	for from := 0; from < len(w.tokens); from = to {
		to = SentenceEnd(w.tokens, from)
		w.from, w.to, w.hits = int32(from), int32(to), s.index.hits(w.hits, w.tokens, from, to)
		out = w.sentence(out)
	}
	w.tokens = nil
	s.searches.Put(w)
	return out
}

// Matches reports whether any rule matches text.
func (s *Set) Matches(text *detect.Text) bool {
	var buffer [4]Match
	return len(s.Find(text, buffer[:0])) > 0
}

// sentence tries the rules whose gates the hits open.
func (w *search) sentence(out []Match) []Match {
	for block, gates := range w.gates {
		a, b, c, d := gates[0][0], gates[0][1], gates[0][2], gates[0][3]
		for _, h := range w.hits {
			g := &gates[h.kind]
			a, b, c, d = a|g[0], b|g[1], c|g[2], d|g[3]
		}
		for rules := a & b & c & d; rules != 0; rules &= rules - 1 {
			out = w.try(block*64+bits.TrailingZeros64(rules), out)
		}
	}
	return out
}

func (w *search) try(index int, out []Match) []Match {
	rule := &w.rules[index]
	if w.found = append(w.found[:0], w.run(rule.steps)...); len(w.found) == 0 {
		return out
	}
	for _, steps := range rule.unlessSentence {
		if len(w.run(steps)) > 0 {
			return out
		}
	}
	size := int(w.to - w.from)
	w.barred = slices.Grow(w.barred[:0], size)[:size]
	clear(w.barred)
	for _, steps := range rule.unless {
		for _, veto := range w.run(steps) {
			for i := veto.from; i < min(veto.to, w.to); i++ {
				w.barred[i-w.from] = true
			}
		}
	}
	first := len(out)
	for _, m := range w.found {
		if slices.Contains(w.barred[m.from-w.from:min(m.to, w.to)-w.from], true) {
			continue
		}
		match := Match{index, int(m.from), int(m.to), int(w.tokens[m.from].Start), int(w.tokens[m.to-1].End)}
		if last := len(out) - 1; last < first || out[last].To <= match.From {
			out = append(out, match)
		} else if match.From <= out[last].From && (last == first || out[last-1].To <= match.From) {
			out[last] = match
		}
	}
	return out
}

// run returns the spans of the sentence that match steps, ordered by their end. The next run overwrites them.
func (w *search) run(steps []step) []span {
	w.reached = append(w.reached[:0], w.locate(steps[0].term)...)
	slack := int32(0)
	for _, s := range steps[1:] {
		if len(w.reached) == 0 {
			break
		}
		slices.SortFunc(w.reached, byEnd)
		w.next = w.next[:0]
		window := w.reached
		for _, place := range w.locate(s.term) {
			for len(window) > 0 && window[0].to+slack+s.gap < place.from {
				window = window[1:]
			}
			latest := int32(-1)
			for _, r := range window {
				if r.to > place.from {
					break
				}
				if place.from <= r.to+r.slack+s.gap {
					latest = max(latest, r.from)
				}
			}
			if latest >= 0 {
				w.next = append(w.next, span{from: latest, to: place.to})
			}
		}
		if slack += s.gap; !s.optional {
			slack = 0
		} else {
			for _, r := range w.reached {
				w.next = append(w.next, span{r.from, r.to, r.slack + s.gap})
			}
		}
		w.reached, w.next = w.next, w.reached
	}
	slices.SortFunc(w.reached, byEnd)
	return w.reached
}

func byEnd(a, b span) int { return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from)) }

// locate returns the places of a term in the sentence, ordered by their start.
func (w *search) locate(t *term) []span {
	places := w.places[:0]
	for _, h := range w.hits {
		if t.has(h.kind) {
			places = append(places, span{from: h.from, to: h.to})
		}
	}
	if t.signs != 0 {
		places = w.locateSigns(t.signs, places)
		slices.SortFunc(places, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	}
	w.places = places
	return places
}

func (w *search) locateSigns(signs sign, places []span) []span {
	for i, leading := w.from, true; signs&sentenceStart != 0 && i < w.to; i++ {
		if leading || w.tokens[i].Is(detect.LineBefore) {
			places, leading = append(places, span{from: i, to: i}), w.tokens[i].Kind == detect.Punct
		}
	}
	for i := w.to; signs&sentenceEnd != 0 && i > w.from; i-- {
		if places = append(places, span{from: i, to: i}); w.tokens[i-1].Kind != detect.Punct {
			break
		}
	}
	for i := w.from; signs&number != 0 && i < w.to; i++ {
		if w.tokens[i].Kind == detect.Number {
			places = append(places, span{from: i, to: i + 1})
		}
	}
	return places
}
