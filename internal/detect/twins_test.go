package detect

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Each fast path is checked here against the plain way to get the same answer.

func plainTokens(s string) (tokens []Token) {
	pending, open := SpaceBefore|LineBefore, false
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		g, start, last := classify(r), at, len(tokens)-1
		at += size
		switch {
		case open && g.kind() == ignored:
			if tokens[last].Flags |= g.flags(); !Invisible(r) {
				tokens[last].End = int32(at)
			}
		case open && g.kind() == tokens[last].Kind:
			t := &tokens[last]
			t.End, t.Hash, t.Length = int32(at), hashed(t.Hash, g.folded()), uint16(min(int(t.Length)+1, longestLength))
			if t.Flags |= g.flags() &^ Capital; g.flags()&Capital != 0 {
				t.Flags |= InnerCapital
			}
		case g.kind() > Punct:
			pending, open = pending|g.flags(), false
		default:
			tokens = append(tokens, Token{hashed(hashSeed, g.folded()), int32(start), int32(at), g.folded(), g.kind(), pending | g.flags(), 1})
			pending, open = 0, g.kind() <= Number
		}
	}
	return tokens
}

func plainBlobs(s string) (spans [][2]int) {
	for start := 0; start < len(s); {
		end := endOfRun(s, start)
		if end-start >= shortestBlob {
			padding := len(s[end:]) - len(strings.TrimLeft(s[end:], "="))
			spans = append(spans, [2]int{start, end + min(padding, 2)})
		}
		start = end + 1
	}
	return spans
}

func FuzzTokensAndBlobsAreThoseOfThePlainLoops(f *testing.F) {
	pieces := []string{
		"a", "word", "B", "7", "61 ", "6e ", "61 6e 61 40 ", " ", "\n", "\r\n", "\t", "\x00", "=", "-", ".", "é", "\u0301", "\u200b", "Ｂ", "９", "統", "，",
		"\u3000", "😀", "\xe4", "\xb8", "\xed\xa0\x80", "\xe0\x80\x80", "QUJD", strings.Repeat("QUJD", 15),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var s strings.Builder
		for range 500 {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(s.String())
	}
	for _, piece := range pieces {
		f.Add("a" + piece)
	}
	f.Add(strings.Repeat("a", 70_000) + "B")
	f.Fuzz(func(t *testing.T, s string) {
		if got, want := NewText(s).Tokens, plainTokens(s); !slices.Equal(got, want) {
			t.Errorf("tokens: got %v, want %v", got, want)
		}
		var got [][2]int
		for start, end := nextBlob(s, 0); start < end; start, end = nextBlob(s, end) {
			got = append(got, [2]int{start, end})
		}
		if want := plainBlobs(s); !slices.Equal(got, want) {
			t.Errorf("blobs: got %v, want %v", got, want)
		}
	})
}

func TestADictionaryFindsWhatAListDoesAfterGrowthAndReset(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func(n int) []Token {
		tokens := make([]Token, n)
		for i := range tokens {
			tokens[i].Hash = Hash(string('一' + random.Int32N(30)))
		}
		return tokens
	}
	var d Dictionary[int]
	for _, size := range []int{0, 1, 20, 3, 0, 400, 5} {
		d.Reset()
		phrases := make([][]Token, size)
		for i := range phrases {
			phrases[i] = some(1 + random.IntN(3))
			d.AddTokens(phrases[i], i)
		}
		tokens := some(300)
		for from := range tokens {
			var got, want []int
			for i, phrase := range phrases {
				if slices.Equal(phrase, tokens[from:min(len(tokens), from+len(phrase))]) {
					want = append(want, i)
				}
			}
			for _, values := range d.At(tokens, from) {
				got = append(got, values...)
			}
			if slices.Sort(got); !slices.Equal(got, want) || want != nil && d.Next(tokens, from) != from || d.Empty() != (size == 0) {
				t.Fatalf("%d phrases, token %d: got %v, want %v", size, from, got, want)
			}
		}
	}
}

// Vaults store these hashes, and the models are trained on them.
func TestHashesNeverChange(t *testing.T) {
	if a, b := Hash("Foobar"), Hash("統"); a != 0x85944171f73967e8 || b != 0xaf9e924c8665afce {
		t.Errorf("got %#x and %#x", a, b)
	}
}

func TestOrdinaryTextCostsNoAllocation(t *testing.T) {
	const s = "Internationalization is 100% R&D; see 550e8400-e29b-41d4-a716-446655440000，谢谢"
	text := NewText(s)
	if testing.AllocsPerRun(5, func() {
		text.Reset(s)
		for range Views(s) {
		}
	}) > 0 {
		t.Error("it allocates")
	}
}
