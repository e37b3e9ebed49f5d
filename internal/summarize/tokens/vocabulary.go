package tokens

import "math/bits"

// id is a token's rank: of two possible merges, the lower goes first.
type id uint32

const (
	idBits     = 18
	noToken id = 1<<idBits - 1

	byteTokens   = 256 // the lowest ranks are the single bytes
	maxTokenSize = 128
	mergeSize    = 5 // bytes per merge in a vocabulary file

	slotBits = 19 // o200k fills 38% of the slots, which keeps misses short
	golden   = 0x9E3779B97F4A7C15
)

type token struct {
	left, right id     // the halves it is merged from, both of lower rank
	start, end  uint32 // its bytes in vocabulary.text
}

func (t *token) size() int { return int(t.end - t.start) }

// vocabulary maps bytes to tokens.
type vocabulary struct {
	tokens []token
	text   string
	byByte [byteTokens]id
	// slots is an open-addressing table of hash tag<<idBits | id. Single bytes
	// are not in it, so zero means empty.
	slots [1 << slotBits]uint32
	sizes sizeFilter
	pairs pairFilter
}

// newVocabulary reads the format that generate.go describes.
func newVocabulary(file string) *vocabulary {
	merges := file[byteTokens:]
	v := &vocabulary{tokens: make([]token, byteTokens+len(merges)/mergeSize)}
	text := append(make([]byte, 0, 8*len(v.tokens)), file[:byteTokens]...)
	for i := range uint32(byteTokens) {
		v.tokens[i] = token{start: i, end: i + 1}
		v.byByte[file[i]] = id(i)
	}
	for i := byteTokens; i < len(v.tokens); i, merges = i+1, merges[mergeSize:] {
		packed := load32(merges) | uint64(merges[4])<<32
		left, right := id(packed>>idBits), id(packed)&noToken
		start := len(text)
		text = append(text, text[v.tokens[left].start:v.tokens[left].end]...)
		text = append(text, text[v.tokens[right].start:v.tokens[right].end]...)
		v.tokens[i] = token{left, right, uint32(start), uint32(len(text))}
		v.pairs.add(left, right)
	}
	v.text = string(text)

	// Inserting by rank gives the commonest tokens the shortest probes.
	for i := byteTokens; i < len(v.tokens); i++ {
		s := v.bytes(id(i))
		slot, tag := locate(s)
		for v.slots[slot] != 0 {
			slot = (slot + 1) % (1 << slotBits)
		}
		v.slots[slot] = tag | uint32(i)
		v.sizes.add(s)
	}
	return v
}

func (v *vocabulary) bytes(t id) string {
	return v.text[v.tokens[t].start:v.tokens[t].end]
}

// find returns the token that spells s, which is not empty, or noToken.
func (v *vocabulary) find(s string) id {
	if len(s) == 1 {
		return v.byByte[s[0]]
	}
	if len(s) > maxTokenSize {
		return noToken
	}
	for slot, tag := locate(s); v.slots[slot] != 0; slot = (slot + 1) % (1 << slotBits) {
		if t := id(v.slots[slot] ^ tag); t < noToken && v.bytes(t) == s {
			return t
		}
	}
	return noToken
}

// locate hashes s to its first slot and its tag. Input cannot lengthen a probe:
// it never adds to the table.
func locate(s string) (slot, tag uint32) {
	h := uint64(len(s)) * golden
	if len(s) < 4 {
		h ^= uint64(s[0]) | uint64(s[len(s)/2])<<8 | uint64(s[len(s)-1])<<16
	} else {
		last := load32(s[len(s)-4:])
		for ; len(s) > 8; s = s[4:] {
			h = bits.RotateLeft64((h^load32(s))*golden, 32)
		}
		h ^= load32(s) | last<<32
	}
	hi, lo := bits.Mul64(h, golden)
	h = hi ^ lo
	return uint32(h >> (64 - slotBits)), uint32(h) &^ uint32(noToken)
}

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}
