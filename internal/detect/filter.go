package detect

import "math/bits"

// A Filter tells from two tokens that none of its phrases starts at the first. It may over-report, and never misses.
// At a few bytes a phrase it stays in the processor's cache, where a table of the phrases would not.
type Filter struct{ bits []uint32 }

// NewFilter returns a filter that over-reports at most one token in 16 while it holds so many phrases.
func NewFilter(phrases int) Filter { return Filter{make([]uint32, 1<<bits.Len(uint(phrases-1)))} }

// Add adds a phrase, which must have a token.
func (f *Filter) Add(phrase []Token) { f.set(keyOf(phrase)) }

// A phrase of one token is known by that, and a longer one by its first two: one Chinese character starts too many.
func keyOf(phrase []Token) uint32 {
	if len(phrase) == 1 {
		return uint32(phrase[0].Hash)
	}
	return pairKey(phrase[0].Hash, phrase[1].Hash)
}

func pairKey(first, second uint64) uint32 { return uint32(first)*0x9E3779B1 + uint32(second) }

func (f *Filter) set(key uint32) { f.bits[int(key/32)&(len(f.bits)-1)] |= 1 << (key % 32) }

func (f *Filter) bit(key uint32) uint32 { return f.bits[int(key/32)&(len(f.bits)-1)] >> (key % 32) }

// Admits reports whether a phrase may start with the tokens of these hashes. At the end of a text, any second will do.
func (f *Filter) Admits(first, second uint64) bool {
	return (f.bit(uint32(first))|f.bit(pairKey(first, second)))&1 != 0
}

func (f *Filter) next(tokens []Token, from int) int {
	for i := from; i < len(tokens) && f.bits != nil; i++ {
		if f.Admits(tokens[i].Hash, tokens[min(i+1, len(tokens)-1)].Hash) {
			return i
		}
	}
	return len(tokens)
}
