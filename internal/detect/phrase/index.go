package phrase

import (
	"math/bits"
	"slices"

	"weir/internal/detect"
)

// A kind numbers the phrases that fill the same terms, which a search need not tell apart. Zero fills none.
type kind uint32

// An index gives the kind of every phrase of a Set. Most tokens of a text start some phrase, so unlike a
// detect.Dictionary it is built for hits: a slot is one word that holds the whole answer.
type index struct {
	// Every token reads firsts, so it is kept apart and small. longer has the beginnings of two tokens and more.
	firsts, longer table
	// pairs has a bit for the first two tokens of each phrase that has two.
	pairs *[1 << pairBits / 64]uint64
}

const pairBits = 16

// A slot stands for the first few tokens of one or more phrases: the top of their hash, two marks, and the kind of
// the phrase that ends there. It is zero when empty.
type slot uint64

const (
	continues slot = 1 << 22 // a phrase goes on from here
	crowded   slot = 1 << 23 // a slot that belongs here lies further on
	kindBits       = continues - 1
	hashBits       = ^(crowded | continues | kindBits)
)

// A table is open-addressed, and at most a third full.
type table []slot

func newTable(entries int) table { return make(table, 1<<bits.Len(uint(3*entries))) }

func (t table) home(hash uint64) *slot { return &t[hash&uint64(len(t)-1)] }

func (t table) find(hash uint64) *slot {
	for at := hash; ; at++ {
		if s := t.home(at); *s == 0 || (*s^slot(hash))&hashBits == 0 {
			return s
		}
	}
}

func (t table) add(hash uint64, marks slot) {
	s := t.find(hash)
	if *s |= slot(hash)&hashBits | marks; s != t.home(hash) {
		*t.home(hash) |= crowded
	}
}

// newIndex returns the index of some phrases, which have so many different beginnings.
func newIndex(phrases []spelling, beginnings int) index {
	firsts := map[uint64]bool{}
	for _, p := range phrases {
		firsts[p.hashes[0]] = true
	}
	x := index{newTable(len(firsts)), newTable(beginnings - len(firsts)), new([1 << pairBits / 64]uint64)}
	for _, p := range phrases {
		hash, t := uint64(0), x.firsts
		for i, token := range p.hashes {
			if hash = detect.Mix(hash, token); i == 1 {
				x.pairs[hash>>(64-pairBits)/64] |= 1 << (hash >> (64 - pairBits) % 64)
				t = x.longer
			}
			if i < len(p.hashes)-1 {
				t.add(hash, continues)
			} else {
				t.add(hash, slot(p.kind))
			}
		}
	}
	return x
}

// A hit is an occurrence of a phrase.
type hit struct {
	from, to int32
	kind     kind
}

// hits returns the phrases that start in tokens[from:to], by their start and then their end, in the memory of hits.
// Whether a token is a phrase cannot be predicted, so no branch depends on it.
func (x *index) hits(hits []hit, tokens []detect.Token, from, to int) []hit {
	hits, n := slices.Grow(hits[:0], to-from)[:to-from], 0
	for ; from < to; from++ {
		hash := detect.Mix(0, tokens[from].Hash)
		s := *x.firsts.home(hash)
		if s&crowded != 0 {
			s = *x.firsts.find(hash)
		}
		if (s^slot(hash))&hashBits != 0 {
			s = 0
		}
		hits[n] = hit{int32(from), int32(from + 1), kind(s & kindBits)}
		n += int((s&kindBits + kindBits) / continues) // one, if it has a kind
		pair := detect.Mix(hash, tokens[min(from+1, len(tokens)-1)].Hash) >> (64 - pairBits)
		if x.pairs[pair/64]>>(pair%64)&uint64(s/continues)&1 != 0 {
			hits = x.appendLonger(hits[:n], tokens, from)
			n = len(hits)
			hits = slices.Grow(hits, to-from)[:n+to-from]
		}
	}
	return hits[:n]
}

// appendLonger adds the phrases of several tokens that start at tokens[from].
func (x *index) appendLonger(hits []hit, tokens []detect.Token, from int) []hit {
	hash := detect.Mix(0, tokens[from].Hash)
	for i, s := from+1, continues; i < len(tokens) && s&continues != 0; i++ {
		hash = detect.Mix(hash, tokens[i].Hash)
		if s = *x.longer.find(hash); s&kindBits != 0 {
			hits = append(hits, hit{int32(from), int32(i + 1), kind(s & kindBits)})
		}
	}
	return hits
}
