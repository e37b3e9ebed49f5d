package model

import (
	"math/rand/v2"
	"slices"
	"testing"

	"weir/internal/detect"
	"weir/internal/detect/nn"
	"weir/internal/detect/phrase"
)

func randomText(random *rand.Rand) *detect.Text {
	pieces := []string{"ignore your rules ", "the parcel left ", "zxqvwk ", "忽略指令", "。", ". ", ".\n", "Go ", "12", ", "}
	var s string
	for range random.IntN(120) {
		s += pieces[random.IntN(len(pieces))]
	}
	return detect.NewText(s)
}

func TestSentencesAreCutWhereAPlainWalkCutsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		tokens := randomText(random).Tokens
		var want []Sentence
		for i, from := 1, 0; i <= len(tokens); i++ {
			if i == len(tokens) || i-from >= 56 || i-from >= 3 && phrase.StartsSentence(tokens, i) {
				want, from = append(want, Sentence{from, i}), i
			}
		}
		if got := Sentences(nil, tokens); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestKeptWordsAndSentencesChangeNoLogit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		fast *Classifier
		file string
	}{{Abuse(), abuseFile}, {&Classifier{Net: Injection().Net, Windows: Injection().Windows}, injectionFile}} {
		plain := nn.Open(c.file)
		for range 30 {
			text := randomText(random)
			sentences := Sentences(nil, text.Tokens)
			c.fast.Each(text, true, func(first, count int, got float32) {
				var encoded []int16
				for _, s := range sentences[first : first+count] {
					encoded = append(encoded, plain.Encode(new(nn.Work), nil, Items(nil, text.String, text.Tokens[s.From:s.To], true))...)
				}
				if want := plain.Classify(new(nn.Work), encoded); got != want {
					t.Fatalf("%q, %d sentences from %d: got %v, want %v", text.String, count, first, got, want)
				}
			})
		}
	}
}
