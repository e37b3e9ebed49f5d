package detect

import (
	"iter"
	"slices"
)

// A Dictionary finds phrases in a token stream, whatever their case, width or spacing, and rules most tokens out by a
// Filter. The zero value is empty. It is safe for concurrent reading once built.
type Dictionary[V any] struct {
	starts Filter
	slots  []prefix // open addressing, at most half full
	used   int
	values [][]V
}

// A prefix is the first few tokens of one or more phrases.
type prefix struct {
	hash   uint64 // zero in an empty slot
	values int32  // 1 + an index in Dictionary.values, when a phrase ends here
	key    uint32 // what the filter holds of it, if anything, for when the filter grows
}

// Add gives a phrase one more value.
func (d *Dictionary[V]) Add(phrase string, value V) { d.AddTokens(NewText(phrase).Tokens, value) }

// AddTokens is Add for a phrase that is already tokenised.
func (d *Dictionary[V]) AddTokens(tokens []Token, value V) {
	var last *prefix
	var hash uint64
	for i, token := range tokens {
		if 2*(d.used+1) > len(d.slots) {
			d.grow()
		}
		hash = Mix(hash, token.Hash) | 1
		if last = d.slot(hash); last.hash == 0 {
			last.hash = hash
			d.used++
		}
		if i == min(1, len(tokens)-1) {
			last.key = keyOf(tokens)
			d.starts.set(last.key)
		}
	}
	if last == nil {
		return
	}
	if last.values == 0 {
		d.values = slices.Grow(d.values, 1)[:len(d.values)+1] // with the memory of a list from before Reset
		last.values = int32(len(d.values))
	}
	d.values[last.values-1] = append(d.values[last.values-1], value)
}

// Reset empties the dictionary. A small one keeps its memory.
func (d *Dictionary[V]) Reset() {
	const mostKept = 256 // slots
	if len(d.slots) > mostKept {
		*d = Dictionary[V]{}
	}
	if d.used == 0 {
		return
	}
	clear(d.slots)
	clear(d.starts.bits)
	for i, values := range d.values {
		clear(values)
		d.values[i] = values[:0]
	}
	d.used, d.values = 0, d.values[:0]
}

// Empty reports whether the dictionary has no phrase.
func (d *Dictionary[V]) Empty() bool { return d.used == 0 }

func (d *Dictionary[V]) slot(hash uint64) *prefix {
	mask := uint64(len(d.slots) - 1)
	for i := hash >> 1; ; i++ {
		if slot := &d.slots[i&mask]; slot.hash == hash || slot.hash == 0 {
			return slot
		}
	}
}

func (d *Dictionary[V]) grow() {
	old := d.slots
	d.slots = make([]prefix, max(16, 2*len(old)))
	d.starts = NewFilter(len(d.slots) / 4)
	for _, p := range old {
		if p.hash != 0 {
			*d.slot(p.hash) = p
			d.starts.set(p.key)
		}
	}
}

// At yields the end (exclusive) and the values of each phrase that starts at tokens[from], shortest first.
func (d *Dictionary[V]) At(tokens []Token, from int) iter.Seq2[int, []V] {
	return func(yield func(int, []V) bool) {
		if from >= len(tokens) || d.used == 0 || !d.starts.Admits(tokens[from].Hash, tokens[min(from+1, len(tokens)-1)].Hash) {
			return
		}
		var hash uint64
		for i := from; i < len(tokens); i++ {
			hash = Mix(hash, tokens[i].Hash) | 1
			slot := d.slot(hash)
			if slot.hash == 0 || slot.values != 0 && !yield(i+1, d.values[slot.values-1]) {
				return
			}
		}
	}
}

// Next returns the first token from tokens[from] on at which a phrase may start, or len(tokens).
func (d *Dictionary[V]) Next(tokens []Token, from int) int { return d.starts.next(tokens, from) }

// Longest returns the end and the values of the longest phrase that starts at tokens[from], or no values.
func (d *Dictionary[V]) Longest(tokens []Token, from int) (end int, values []V) {
	for end, values = range d.At(tokens, from) {
	}
	return end, values
}
