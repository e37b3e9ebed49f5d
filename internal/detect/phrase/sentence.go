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

// SentenceEnd returns the first token after tokens[from] that starts a sentence, or len(tokens).
func SentenceEnd(tokens []detect.Token, from int) int {
	for i := from + 1; i < len(tokens); i++ {
		if (tokens[i-1].Kind == detect.Punct || tokens[i].Is(detect.LineBefore)) && StartsSentence(tokens, i) {
			return i
		}
	}
	return len(tokens)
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
