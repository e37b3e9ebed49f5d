package constraint

import (
	"slices"
	"sort"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// abbreviations end in a dot that ends no sentence. The single letters are those of "e.g." and "i.e.".
var abbreviations = detect.Hashes("dr mr mrs ms prof st vs approx incl g e")

// sentenceEnd returns where the sentence that starts at tokens[from] ends, at the byte limit at the latest.
func sentenceEnd(tokens []detect.Token, from, limit int) int {
	// Cutting the tokens first keeps a text of many short fences, and no sentence ends, linear.
	tokens = tokens[:from+1+sort.Search(len(tokens)-from-1, func(i int) bool { return int(tokens[from+1+i].Start) >= limit })]
	for i := phrase.SentenceEnd(tokens, from); i < len(tokens); i = phrase.SentenceEnd(tokens, i) {
		if i < 2 || tokens[i-1].First != '.' || tokens[i].Is(detect.LineBefore) {
			return i
		}
		// In "5 p.m. on Friday" only the next word tells whether the sentence goes on.
		before := tokens[i-2]
		if clock := before.First == 'm' && before.Length == 1 && !tokens[i].Is(detect.Capital); !clock && !slices.Contains(abbreviations, before.Hash) {
			return i
		}
	}
	return len(tokens)
}

func (e *extraction) size(s span) int {
	return int(e.text.Tokens[s.to-1].End - e.text.Tokens[s.from].Start)
}

var conjunctions = detect.Hashes("and but")

// trim removes the bullets, commas and conjunctions that cutting leaves at the ends of s.
func (e *extraction) trim(s span) span {
	tokens := e.text.Tokens
	for s.from < s.to && (strings.ContainsRune(",;*·", tokens[s.from].First) || slices.Contains(conjunctions, tokens[s.from].Hash) ||
		tokens[s.from].First == '-' && tokens[s.from].Is(detect.LineBefore)) {
		s.from++
	}
	for s.from < s.to && strings.ContainsRune(",;", tokens[s.to-1].First) {
		s.to--
	}
	return s
}

// shorten cuts s to MaxBytes around its most important match, at clause ends where it can. A match holds its
// subject and negation or follows them closely, so the text before it is kept first.
func (e *extraction) shorten(s span, matches []phrase.Match) span {
	if s.from == s.to || e.size(s) <= MaxBytes {
		return s
	}
	tokens, anchor := e.text.Tokens, s.from
	if len(matches) > 0 {
		anchor = max(s.from, slices.MinFunc(matches, func(a, b phrase.Match) int { return a.Rule - b.Rule }).From)
	}
	anchor = min(anchor, s.to-1)
	from := anchor
	for from > s.from && e.size(span{from - 1, anchor + 1}) <= MaxBytes/3 {
		from--
	}
	if from > s.from {
		if comma := slices.IndexFunc(tokens[from:anchor], isComma); comma >= 0 {
			from += comma + 1
		}
	}
	to, clauseEnd := from, 0
	for ; to < s.to && e.size(span{from, to + 1}) <= MaxBytes; to++ {
		if isComma(tokens[to]) && e.size(span{from, to + 1}) > 2*MaxBytes/3 {
			clauseEnd = to
		}
	}
	if to < s.to && clauseEnd > 0 {
		to = clauseEnd
	}
	return span{from, to}
}

func isComma(t detect.Token) bool { return t.First == ',' || t.First == ';' }
