package phrase

import "weir/internal/detect"

// StartsSentence reports whether tokens[i] is the first of a sentence. A line break starts one unless a word in
// lower case follows, so that hard-wrapped mail keeps its sentences. The dots of "3.5" and "example.com" end none.
func StartsSentence(tokens []detect.Token, i int) bool {
	if i == 0 {
		return true
	}
	token, before := &tokens[i], &tokens[i-1]
	if token.Is(detect.LineBefore) && (token.Kind != detect.Word || token.Is(detect.Capital)) {
		return true
	}
	switch before.First {
	case '。':
		return true
	case '!', '?':
		return token.Is(detect.SpaceBefore) || token.Kind == detect.Han || before.End-before.Start > 1
	case '.':
		return token.Is(detect.SpaceBefore) || token.Kind == detect.Han
	}
	return false
}

// Sentence widens tokens[from:to] to whole sentences, adding at most limit tokens on each side.
func Sentence(tokens []detect.Token, from, to, limit int) (int, int) {
	for first := from - limit; from > first && !StartsSentence(tokens, from); {
		from--
	}
	for last := min(to+limit, len(tokens)); to < last && !StartsSentence(tokens, to); {
		to++
	}
	return from, to
}
