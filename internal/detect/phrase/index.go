package phrase

import (
	"math/bits"

	"weir/internal/detect"
)

// A kind numbers the phrases that fill the same terms, which a search need not tell apart. Zero fills none.
type kind uint32

// An index gives the kind of every phrase of a Set. Most tokens of a text start some phrase, so unlike a
// detect.Dictionary it is built for hits: a slot is one word that holds the whole answer.
type index struct {
	slots []slot // open addressing, at most a third full
}

// A slot stands for the first few tokens of one or more phrases: the top of their hash, whether a phrase goes on
// from there, and the kind of the one that ends there. It is zero when empty.
type slot uint64

const (
	continues slot = 1 << 23
	kindBits       = continues - 1
	hashBits       = ^(continues | kindBits)
)

// newIndex returns an index with room for so many beginnings of phrases.
func newIndex(prefixes int) index { return index{make([]slot, 1<<bits.Len(uint(3*prefixes)))} }

func (x index) find(hash uint64) *slot {
	mask := uint64(len(x.slots) - 1)
	for at := hash; ; at++ {
		if s := &x.slots[at&mask]; *s == 0 || (*s^slot(hash))&hashBits == 0 {
			return s
		}
	}
}

func (x index) add(phrase []uint64, k kind) {
	var hash uint64
	for i, token := range phrase {
		hash = detect.Mix(hash, token)
		mark := continues
		if i == len(phrase)-1 {
			mark = slot(k)
		}
		*x.find(hash) |= slot(hash)&hashBits | mark
	}
}

// A hit is an occurrence of a phrase.
type hit struct {
	from, to int32
	kind     kind
}

// appendHits adds the phrases that start in tokens[from:to], by their start and then their end.
func (x index) appendHits(hits []hit, tokens []detect.Token, from, to int) []hit {
	for ; from < to; from++ {
		var hash uint64
		for i := from; i < len(tokens); i++ {
			hash = detect.Mix(hash, tokens[i].Hash)
			s := *x.find(hash)
			if s&kindBits != 0 {
				hits = append(hits, hit{int32(from), int32(i + 1), kind(s & kindBits)})
			}
			if s&continues == 0 {
				break
			}
		}
	}
	return hits
}
