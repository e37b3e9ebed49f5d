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

// joinFilter tells whether any token may reach across the start of a Chinese
// character. Most do not belong to one with the character before, and where
// none can, the text on each side is encoded apart. It has a bit for the stride
// of bytes on each side, or for one byte where the token has less.
type joinFilter [1 << joinFilterBits / 64]uint64

const joinFilterBits = 18

func joinBit(left, right uint64) (word, mask uint64) {
	h := (left<<24 | right) * golden >> (64 - joinFilterBits)
	return h / 64, 1 << (h % 64)
}

// sides returns the stride of bytes before and after s[at], or one byte where s has less.
func sides(s string, at int) (left, right uint64) {
	if left, right = uint64(s[at-1]), uint64(s[at]); at >= stride {
		left |= uint64(s[at-2])<<8 | uint64(s[at-3])<<16
	}
	if at+stride <= len(s) {
		right |= uint64(s[at+1])<<8 | uint64(s[at+2])<<16
	}
	return left, right
}

func (f *joinFilter) add(token string) {
	for at := 1; at < len(token); at++ {
		if startsHan(token[at:]) {
			word, mask := joinBit(sides(token, at))
			f[word] |= mask
		}
	}
}

func (f *joinFilter) has(left, right uint64) bool {
	word, mask := joinBit(left, right)
	return f[word]&mask != 0
}

// cut returns the first place in s that no token reaches across, or its end.
func (f *joinFilter) cut(s string) int {
	for at := 1; at < len(s); at++ {
		if startsHan(s[at:]) {
			if l, r := sides(s, at); !f.has(l, r) && !f.has(l&0xFF, r) && !f.has(l, r&0xFF) && !f.has(l&0xFF, r&0xFF) {
				return at
			}
		}
	}
	return len(s)
}
