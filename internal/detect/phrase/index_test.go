package phrase

import (
	"math/rand/v2"
	"slices"
	"testing"

	"weir/internal/detect"
)

func TestTheIndexFindsWhatComparingEveryPhraseDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, vocabulary := range []int{2, 10, 300} {
		words := func(n int) (hashes []uint64) {
			for range n {
				hashes = append(hashes, detect.Mix(1, uint64(random.IntN(vocabulary))))
			}
			return hashes
		}
		c := compiler{known: map[uint64]int{}}
		for range 400 {
			c.spelling(words(1 + random.IntN(4)))
		}
		for i := range c.phrases {
			c.phrases[i].kind = kind(i + 1)
		}
		x, text := newIndex(c.phrases, len(c.known)), words(1000)
		var tokens []detect.Token
		var want []hit
		for from, hash := range text {
			tokens = append(tokens, detect.Token{Hash: hash})
			for to := from + 1; to <= min(from+4, len(text)); to++ {
				if i := slices.IndexFunc(c.phrases, func(p spelling) bool { return slices.Equal(p.hashes, text[from:to]) }); i >= 0 {
					want = append(want, hit{int32(from), int32(to), c.phrases[i].kind})
				}
			}
		}
		if got := append(x.hits(nil, tokens, 0, 7), x.hits(nil, tokens, 7, len(tokens))...); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%d words: got %d hits, want %d", vocabulary, len(got), len(want))
		}
	}
}
