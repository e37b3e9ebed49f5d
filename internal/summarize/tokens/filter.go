package tokens

// The filters spare most of the look-ups that would find nothing. They may
// over-report but never miss, so they affect speed and not counts.

// stride is the size of a Chinese character, so that one step of a sizeFilter
// covers one character.
const stride = 3

// sizeFilter tells which prefixes of a text may be tokens. The entry for the
// hash of the first n strides has bit k set if a token of n*stride+k bytes
// starts that way, and bit stride set if a token with a further stride does.
type sizeFilter [1<<hanFilterBits + 1<<sizeFilterBits]uint8

const sizeFilterBits, hanFilterBits = 19, 16

// startsHan reports whether s starts in the main block of Chinese characters. Few tokens do, and Chinese text looks
// up little else, so they have the start of each table, where they stay in the processor's cache.
func startsHan(s string) bool { return s != "" && s[0]-0xE4 < 6 }

// region returns where the entries for s start, and the shift that takes a hash to one of them.
func region(s string) (start uint64, shift uint) {
	if startsHan(s) {
		return 0, 64 - hanFilterBits
	}
	return 1 << hanFilterBits, 64 - sizeFilterBits
}

func extend(h uint64, s string) uint64 {
	_ = s[2]
	return (h ^ h>>32 ^ (uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16)) * golden
}

func (f *sizeFilter) add(s string) {
	start, shift := region(s)
	for h := uint64(0); len(s) >= stride; s = s[stride:] {
		h = extend(h, s)
		f[start+h>>shift] |= 1 << min(len(s)-stride, stride)
	}
}

// prefixes returns a 128-bit set with bit n-1 set if s[:n] may be a token.
// s has at most maxTokenSize bytes.
func (f *sizeFilter) prefixes(s string) (low, high uint64) {
	low = 1<<(stride-1) - 1
	start, shift := region(s)
	h := uint64(0)
	for n := uint(stride); n <= uint(len(s)); n += stride {
		h = extend(h, s[n-stride:])
		entry := f[start+h>>shift]
		sizes := uint64(entry) & (1<<stride - 1)
		low |= sizes << (n - 1)
		high |= sizes<<(n-65) | sizes>>(65-n) // a negative shift wraps and gives zero
		if entry>>stride == 0 {
			break
		}
	}
	return low & (1<<uint(len(s)) - 1), high & (1<<uint(max(len(s)-64, 0)) - 1)
}

// pairFilter is a Bloom filter of the pairs that tokens are merged from.
type pairFilter [1 << pairFilterBits]uint64

const pairFilterBits = 15

func pairBits(left, right id) (word, mask uint64) {
	h := (uint64(left)<<idBits | uint64(right)) * golden
	return h >> (64 - pairFilterBits), 1<<(h>>43&63) | 1<<(h>>37&63) | 1<<(h>>31&63)
}

func (f *pairFilter) add(left, right id) {
	word, mask := pairBits(left, right)
	f[word] |= mask
}

func (f *pairFilter) mayMerge(left, right id) bool {
	word, mask := pairBits(left, right)
	return f[word]&mask == mask
}
