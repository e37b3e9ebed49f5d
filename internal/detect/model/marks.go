package model

import (
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// A Mark is what the tagger knows of a token.
type Mark struct {
	own, word entry // they differ for a character of a Chinese word
	// identity is the token itself, or the length of a number.
	identity uint64
	// kind is its shape, in the lower half, and what the lists say of it. place is where it stands in a Chinese word.
	kind, place uint32
}

const shapeBits = 0xFFFF

// Marks appends a mark for each token.
func Marks(out []Mark, tokens []detect.Token) []Mark {
	out = slices.Grow(out, len(tokens))
	marks := out[len(out):][:len(tokens)]
	// This loop reads the slots that the next one needs. It waits for none, so the lexicon's cache misses overlap.
	var previous uint64
	for i := range tokens {
		t, m := &tokens[i], &marks[i]
		identity, shape := t.Hash, uint32(t.Kind)<<8|uint32(t.Flags&^detect.Disguised)
		if length := uint64(min(t.Length, 12)); t.Kind == detect.Number {
			identity = length
		}
		if longer := shape | uint32(min(t.Length, 3))<<12; t.Kind == detect.Word {
			shape = longer
		}
		hash := detect.Mix(0, t.Hash)
		m.own, m.identity, m.kind, m.place = entry(slot(hash)), identity, shape, 0
		if t.Kind == detect.Han {
			m.word, previous = entry(slot(detect.Mix(previous, t.Hash))), hash
		}
	}
	for i := 0; i < len(tokens); {
		word, _, length := wordAt(tokens, i)
		for at := range length {
			m := &marks[i+at]
			if m.own, m.word = word, word; length > 1 {
				m.own, m.place = find(detect.Mix(0, tokens[i+at].Hash)), uint32(word.class())<<8|uint32(length<<4|at)
			}
			m.kind |= uint32(m.own.class()) << 16
		}
		i += length
	}
	return out[:len(out)+len(tokens)]
}

// Forget makes a mark that of a word that the lexicon lacks, for training.
func (m *Mark) Forget() { m.own, m.word, m.kind = 0, 0, m.kind&shapeBits }

func feature(family, a, b uint64) uint32 { return uint32(detect.Mix(detect.Mix(family, a), b)) | 1<<31 }

// The places in an item's Rows that hold a word's identity. Training often hides them, so that the network learns
// from the context too.
const (
	IdentityRow = 0
	PairRow     = 1
)

// TagItems appends the network's inputs for tokens from to to.
func TagItems(out []nn.Item, text *detect.Text, marks []Mark, from, to int) []nn.Item {
	cased, first := casing(marks[max(0, from-8):min(len(marks), to+8)]), len(out)
	out = slices.Grow(out, to-from)[:first+to-from]
	for i := from; i < to; i++ {
		m, t, item := &marks[i], &text.Tokens[i], &out[first+i-from]
		kind, last := uint64(m.kind), uint64(0)
		if i == len(marks)-1 {
			last = 8
		}
		*item = nn.Item{}
		item.Vectors[0], item.Vectors[1] = m.own.name(), m.word.meaning()
		item.Rows[IdentityRow] = feature(1, m.identity, 0)
		if i > 0 {
			item.Rows[PairRow] = feature(4, marks[i-1].identity, m.identity)
		}
		item.Rows[2], item.Rows[3] = feature(2, kind&shapeBits, cased|last), feature(3, kind>>16, kind&uint64(detect.Capital))
		if t.Kind == detect.Han {
			item.Rows[4] = feature(5, uint64(m.place), 0)
		} else if t.Kind == detect.Word && t.End-t.Start > 4 {
			ending := text.String[t.End-3 : t.End]
			item.Rows[4] = feature(6, uint64(ending[0])<<16|uint64(ending[1])<<8|uint64(ending[2])|0x202020, 0)
		}
	}
	return out
}

// casing has a bit each for capitals, words without one, and Chinese. Capitals mean much in a text that uses them,
// and their absence nothing in one that does not.
func casing(marks []Mark) (seen uint64) {
	for i := range marks {
		bit := uncased[marks[i].tokenKind()]
		if marks[i].kind&uint32(detect.Capital) != 0 {
			bit = 1
		}
		seen |= bit
	}
	return seen
}

var uncased = [4]uint64{detect.Word: 2, detect.Han: 4}

func (m *Mark) tokenKind() detect.Kind { return detect.Kind(m.kind >> 8 & 3) }
