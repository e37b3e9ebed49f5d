package constraint

import (
	"weir/internal/detect"
	"weir/internal/summarize/search"
)

// A stemmer remembers the stems of the short words that it saw last, since a few hundred make up most statements.
type stemmer [1 << 9]struct {
	word [16]byte
	stem uint64
}

// appendStems adds the tokens of text with the hashes of their stems.
func (s *stemmer) appendStems(tokens []detect.Token, text *detect.Text) []detect.Token {
	tokens = append(tokens, text.Tokens...)
	for i, added := 0, tokens[len(tokens)-len(text.Tokens):]; i < len(added); i++ {
		if added[i].Kind == detect.Word {
			added[i].Hash = s.stem(text, i)
		}
	}
	return tokens
}

func (s *stemmer) stem(text *detect.Text, i int) uint64 {
	var word [len(s[0].word)]byte
	if copy(word[:], text.Slice(i, i+1)) == len(word) {
		return search.Stem(text, i)
	}
	slot := &s[detect.Mix(0, text.Tokens[i].Hash)%uint64(len(s))]
	if slot.word != word {
		slot.word, slot.stem = word, search.Stem(text, i)
	}
	return slot.stem
}
