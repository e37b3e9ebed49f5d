package tokens

import (
	"math/bits"
	"sync/atomic"
)

// id is a token's rank: of two possible merges, the lower goes first.
type id uint32

const (
	idBits     = 18
	noToken id = 1<<idBits - 1

	byteTokens   = 256 // the lowest ranks are the single bytes
	maxTokenSize = 128
	mergeSize    = 5 // bytes per merge in a vocabulary file

	slotCount   = 3 << 17 // o200k fills half, which keeps misses short
	hanSlots    = 1 << 14 // of those
	keySize     = 12      // the longest text that a key spells whole
	verdictBits = 14
	golden      = 0x9E3779B97F4A7C15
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
	// slots is an open-addressing table. Single bytes are not in it.
	slots [slotCount]slot
	sizes sizeFilter
	pairs pairFilter
	joins joinFilter
	// apart remembers pairs of tokens that stay apart.
	apart [1 << verdictBits]atomic.Uint64
}

// A slot holds a token's first and last bytes beside its size and id, so that finding most reads one cache line.
type slot struct {
	head uint64
	tail uint32
	meta uint32 // size<<idBits | id; zero when empty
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
		at, key := locate(s)
		for v.slots[at].meta != 0 {
			at = (at + 1) % slotCount
		}
		key.meta |= uint32(i)
		v.slots[at] = key
		v.sizes.add(s)
		v.joins.add(s)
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
	at, key := locate(s)
	return v.probe(s, at, key)
}

// probe is find, given what locate returns for s.
func (v *vocabulary) probe(s string, at uint32, key slot) id {
	for ; v.slots[at].meta != 0; at = (at + 1) % slotCount {
		found := &v.slots[at]
		if t := id(found.meta ^ key.meta); t < noToken && found.head == key.head && found.tail == key.tail && (len(s) <= keySize || v.bytes(t) == s) {
			return t
		}
	}
	return noToken
}

// locate returns the first slot for s, and what its slot holds but for the id.
// Input cannot lengthen a probe: it never adds to the table.
func locate(s string) (at uint32, key slot) {
	n := len(s)
	switch key.meta = uint32(n) << idBits; {
	case n < 4:
		key.head = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	case n <= 8:
		key.head = load32(s) | load32(s[n-4:])<<32
	default:
		key.head, key.tail = load32(s)|load32(s[4:])<<32, uint32(load32(s[n-4:]))
	}
	hi, lo := bits.Mul64(key.head^(uint64(key.tail)<<8|uint64(n))*golden, golden)
	if startsHan(s) {
		return uint32((hi ^ lo) >> 32 * hanSlots >> 32), key
	}
	return hanSlots + uint32((hi^lo)>>32*(slotCount-hanSlots)>>32), key
}

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}
