package tokens

import (
	"math/bits"
	"strings"
	"sync"
)

// Byte-pair encoding is defined as merging the lowest-ranked adjacent pair until
// none is left. That takes a merge per byte, so this file searches for the
// result instead: it is the only sequence of tokens in which every two
// neighbours, encoded on their own, stay apart. The longest token that fits is
// usually right. The way to reach any offset is unique too, so backtracking
// visits each at most once and time is linear. The proof is in van Antwerpen
// and Neubeck, github.com/github/rust-gems, crates/bpe/README.md.

// shortPiece is the size up to which a piece's tokens are kept on the stack.
const shortPiece = 128

var longPaths = sync.Pool{New: func() any { return new([]id) }}

// count returns the number of tokens that piece encodes to.
func (v *vocabulary) count(piece string) (tokens int) {
	for rest := piece; rest != ""; {
		part := rest[:v.joins.cut(rest)]
		if rest = rest[len(part):]; len(part) < len(piece) && v.find(part) != noToken {
			tokens++
		} else {
			tokens += v.countMerged(part)
		}
	}
	return tokens
}

func (v *vocabulary) countMerged(piece string) int {
	if len(piece) <= shortPiece {
		var path [shortPiece]id
		return len(v.encode(path[:0], piece))
	}
	path := longPaths.Get().(*[]id)
	defer longPaths.Put(path)
	*path = v.encode((*path)[:0], piece)
	return len(*path)
}

// encode puts the tokens of piece in path, which starts empty.
func (v *vocabulary) encode(path []id, piece string) []id {
	// failed is the token last tried at this offset, if the search has backed up.
	for at, failed, lastSize := 0, noToken, 0; at < len(piece); {
		last := noToken
		if len(path) > 0 {
			last = path[len(path)-1]
		}
		if t, size := v.candidate(last, failed, lastSize, piece, at); t != noToken {
			path = append(path, t)
			at, failed, lastSize = at+size, noToken, size
		} else {
			path = path[:len(path)-1]
			at, failed = at-v.tokens[last].size(), last
		}
	}
	return path
}

// candidate returns the next token to try at s[at] after failed: last again,
// whose size is given unless the search has backed up, then the others from the longest down. Trying last first keeps a run such as
// "-----" cheap, where dozens of longer tokens match and lead nowhere.
func (v *vocabulary) candidate(last, failed id, lastSize int, s string, at int) (t id, size int) {
	limit := maxTokenSize
	switch {
	case failed != noToken:
		if failed != last {
			limit = v.tokens[failed].size() - 1
		}
	case last != noToken:
		if strings.HasPrefix(s[at:], s[at-lastSize:at]) && v.stayApart(last, last, s, at) {
			return last, lastSize
		}
	}
	return v.longestAfter(last, s[:min(at+limit, len(s))], at)
}

// longestAfter returns the longest other token at s[at] that can follow last.
func (v *vocabulary) longestAfter(last id, s string, at int) (t id, size int) {
	low, high := v.sizes.prefixes(s[at:])
	for low|high != 0 {
		if high != 0 {
			size = 64 + bits.Len64(high)
			high &^= 1 << (size - 65)
		} else {
			size = bits.Len64(low)
			low &^= 1 << (size - 1)
		}
		t = v.find(s[at : at+size])
		if t != noToken && t != last && (last == noToken || v.stayApart(last, t, s, at)) {
			return t, size
		}
	}
	return noToken, 0
}

// stayApart reports whether left and right, which meet at s[at], encode to
// themselves.
func (v *vocabulary) stayApart(left, right id, s string, at int) bool {
	pair := uint64(left)<<idBits | uint64(right) | 1<<63
	known := &v.apart[pair*golden>>(64-verdictBits)]
	if known.Load() == pair {
		return true
	}
	apart := v.seamHolds(left, right, s, at)
	if apart {
		known.Store(pair)
	}
	return apart
}

// seamHolds undoes the merges that touch the seam, latest first, looking for a
// merge across it that would have come sooner.
func (v *vocabulary) seamHolds(left, right id, s string, at int) bool {
	for before := noToken; ; {
		l, r := &v.tokens[left], &v.tokens[right]
		if v.pairs.mayMerge(left, right) && v.find(s[at-l.size():at+r.size()]) < before {
			return false
		}
		switch {
		case max(left, right) < byteTokens:
			return true
		case left > right:
			before, left = left, l.right
		default:
			// Of equal merges the leftmost goes first, so the seam wins a tie.
			before, right = right+1, r.left
		}
	}
}
