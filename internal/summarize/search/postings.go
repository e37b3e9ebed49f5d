package search

import (
	"math/bits"
	"slices"

	"weir/internal/detect"
)

// A posting is a document number above a count, so that postings sort by document.
type posting uint32

const (
	countBits = 8
	maxCount  = 1<<countBits - 1
	maxDoc    = 1<<(32-countBits) - 1
)

func (p posting) doc() int   { return int(p >> countBits) }
func (p posting) count() int { return int(p & maxCount) }

// postings maps terms to the documents that hold them. Its memory has no pointers for the collector to follow.
type postings struct {
	slots []slot // open addressing, at most three quarters full
	used  int
	// arena holds each list of two or more postings in a block whose size is a power of two.
	arena []posting
	// outgrown lists, by the logarithm of their size, the blocks that a longer list left behind.
	outgrown [][]posting
}

type slot struct {
	key    uint32
	length uint32 // zero in an empty slot
	// at is where the list starts in the arena, or the posting itself for the many terms that have only one.
	at [1]posting
}

// keyOf keeps 32 bits: among 100,000 terms a word meets another's postings once in 40,000 look-ups.
func keyOf(term uint64) uint32 { return uint32(detect.Mix(0, term)) }

func (p *postings) find(key uint32) *slot {
	mask := uint32(len(p.slots) - 1)
	for i := key; ; i++ {
		if s := &p.slots[i&mask]; s.length == 0 || s.key == key {
			return s
		}
	}
}

// of returns the postings of a term, oldest first.
func (p *postings) of(term uint64) []posting {
	if p.used == 0 {
		return nil
	}
	return p.list(p.find(keyOf(term)))
}

func (p *postings) list(s *slot) []posting {
	if s.length <= 1 {
		return s.at[:s.length]
	}
	return p.arena[s.at[0]:][:s.length]
}

// add counts one occurrence of term in doc, which is the newest document.
func (p *postings) add(term uint64, doc int) {
	if 4*(p.used+1) > 3*len(p.slots) {
		p.grow()
	}
	key, first := keyOf(term), posting(doc<<countBits|1)
	s := p.find(key)
	if s.length == 0 {
		*s = slot{key, 1, [1]posting{first}}
		p.used++
		return
	}
	list := p.list(s)
	if last := &list[len(list)-1]; last.doc() == doc {
		if last.count() < maxCount {
			*last++
		}
		return
	}
	if full := bits.OnesCount32(s.length) == 1; full {
		order := bits.TrailingZeros32(s.length)
		block := p.allocate(order + 1)
		copy(p.arena[block:], list)
		if order > 0 {
			p.outgrown[order] = append(p.outgrown[order], s.at[0])
		}
		s.at[0] = block
	}
	s.length++
	p.list(s)[s.length-1] = first
}

func (p *postings) allocate(order int) posting {
	for len(p.outgrown) <= order {
		p.outgrown = append(p.outgrown, nil)
	}
	if free := p.outgrown[order]; len(free) > 0 {
		p.outgrown[order] = free[:len(free)-1]
		return free[len(free)-1]
	}
	start := len(p.arena)
	p.arena = slices.Grow(p.arena, 1<<order)[:start+1<<order]
	return posting(start)
}

func (p *postings) grow() {
	old := p.slots
	p.slots = make([]slot, max(64, 2*len(old)))
	for _, s := range old {
		if s.length > 0 {
			*p.find(s.key) = s
		}
	}
}

// seek returns the last posting of a list that is not after doc, or else the first. It is a binary search without
// branches, since the mispredicted ones of slices.BinarySearch were most of the cost of a search.
func seek(list []posting, doc int) posting {
	at := 0
	for size := len(list); size > 1; size -= size / 2 {
		after := (doc - list[at+size/2].doc()) >> (bits.UintSize - 1)
		at += size / 2 &^ after
	}
	return list[at]
}
