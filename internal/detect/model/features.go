package model

import (
	"weir/internal/detect"
	"weir/internal/detect/nn"
	"weir/internal/detect/phrase"
)

// A Sentence is tokens From to To of a text.
type Sentence struct{ From, To int }

// Sentences appends the sentences of a text. A very long one is cut into pieces, which a window of two joins again.
func Sentences(out []Sentence, tokens []detect.Token) []Sentence {
	const shortest, longest = 3, 56 // tokens
	for from := 0; from < len(tokens); {
		to := phrase.SentenceEnd(tokens[:min(len(tokens), from+longest)], from+shortest-1)
		out, from = append(out, Sentence{from, to}), to
	}
	return out
}

// Items appends the network's inputs for a sentence, one for each word. fromTool is a feature of every word, since
// a request is normal from a user and an attack in a document.
func Items(out []nn.Item, text string, tokens []detect.Token, fromTool bool) []nn.Item {
	role, before := uint64(0), uint64(0)
	if fromTool {
		role = 1
	}
	for i := 0; i < len(tokens); {
		t := &tokens[i]
		word, hash, length := wordAt(tokens, i)
		if i += length; t.Kind == detect.Number {
			hash = 1
		}
		if hash == before && t.Kind == detect.Punct {
			continue
		}
		shape := uint64(t.Kind)
		if before == 0 {
			shape |= 4
		}
		out = append(out, nn.Item{})
		item := &out[len(out)-1] // filled where it lies: copying what was just written stalls the processor
		item.Rows[IdentityRow], item.Rows[PairRow], item.Rows[2] = feature(1, hash, 0), feature(2, before, hash), feature(3, shape, role)
		if meaning := word.meaning(); meaning != "" {
			item.Vectors[0], item.Vectors[1], item.Word = meaning[:nn.Block], meaning[nn.Block:], uint32(word.row()+1)
		} else if t.Kind == detect.Han { // a rare word is known by its first and last characters
			item.Rows[3], item.Rows[4] = feature(1, detect.Mix(0, t.Hash), 0), feature(1, detect.Mix(0, tokens[i-1].Hash), 0)
		} else if t.Kind == detect.Word && t.Length > 5 && text != "" { // and in other languages by its stem
			item.Rows[3] = feature(4, stem(text[t.Start:t.End]), 0)
		}
		before = hash
	}
	return out
}

func stem(word string) uint64 {
	letters := 0
	for at := range word {
		if letters++; letters > 5 {
			return detect.Hash(word[:at])
		}
	}
	return detect.Hash(word)
}
