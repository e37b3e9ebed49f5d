package search

import (
	"iter"

	"weir/internal/detect"
)

type form uint8

const (
	word form = iota // also a number or a placeholder
	bigram
	character
)

// A term is one occurrence of something searchable.
type term struct {
	hash uint64
	// after is the word before this one, when no mark and at most one stop word come between. Otherwise it is zero.
	after uint64
	form  form
}

// Terms appends the terms of text to out, in order and with repeats: stemmed words, numbers, placeholders, and
// Chinese characters and bigrams. Stop words give none.
func Terms(text *detect.Text, out []uint64) []uint64 {
	for t := range scan(text) {
		out = append(out, t.hash)
	}
	return out
}

func scan(text *detect.Text) iter.Seq[term] {
	return func(yield func(term) bool) {
		tokens := text.Tokens
		var previous uint64
		previousAt := 0
		for i := 0; i < len(tokens); i++ {
			hash, start := uint64(0), i
			switch token := tokens[i]; token.Kind {
			case detect.Han:
				previous = 0
				if !scanHan(tokens, i, yield) {
					return
				}
			case detect.Punct:
				if id, end := Placeholder(tokens, i); end > 0 {
					hash, i = id, end-1
				} else if token.First != '-' && token.First != '\'' {
					previous = 0
				}
			case detect.Word, detect.Number:
				if !stopWords[token.Hash] && !opensContraction(tokens, i) {
					hash = Stem(text, i)
				}
			}
			if hash == 0 {
				continue
			}
			if start-previousAt > 2 {
				previous = 0
			}
			if !yield(term{hash, previous, word}) {
				return
			}
			previous, previousAt = hash, i
		}
	}
}

// opensContraction reports whether tokens[i] is the "won" of "won't", which is no form of "win".
func opensContraction(tokens []detect.Token, i int) bool {
	return i+2 < len(tokens) && tokens[i+1].First == '\'' && tokens[i+2].First == 't' && tokens[i+2].Length == 1
}

// scanHan yields the character at tokens[i] and the bigram that it starts.
func scanHan(tokens []detect.Token, i int, yield func(term) bool) bool {
	first := tokens[i].Hash
	if !stopWords[first] && !yield(term{hash: first, form: character}) {
		return false
	}
	if i+1 == len(tokens) || tokens[i+1].Kind != detect.Han {
		return true
	}
	second := tokens[i+1].Hash
	pair := detect.Mix(first, second)
	stopped := stopWords[pair] || particles[first] || particles[second] || stopWords[first] && stopWords[second]
	return stopped && !wordsOfStopCharacters[pair] || yield(term{hash: pair, form: bigram})
}

// Placeholder returns the term and the end of a placeholder such as [PERSON_1] that starts at tokens[from].
// Both are zero when none does.
func Placeholder(tokens []detect.Token, from int) (hash uint64, end int) {
	const longest = 12 // in tokens
	if tokens[from].First != '[' {
		return 0, 0
	}
	for i := from + 1; i < min(len(tokens), from+longest) && !tokens[i].Is(detect.SpaceBefore|detect.Lower); i++ {
		if tokens[i].First == ']' {
			if i-from > 3 && tokens[i-1].Kind == detect.Number && tokens[i-2].First == '_' {
				return hash, i + 1
			}
			break
		}
		hash = detect.Mix(hash, tokens[i].Hash)
	}
	return 0, 0
}
