package detect

import "unicode/utf8"

// Kind is the class of a token.
type Kind uint8

const (
	Word   Kind = iota // a run of letters in a script that uses spaces
	Number             // a run of digits
	Han                // one character of a script that does not use spaces
	Punct              // any other single visible character
)

// Flags describe how a token was written.
type Flags uint8

const (
	SpaceBefore  Flags = 1 << iota // white space, or the start of the text, comes before it
	LineBefore                     // a line break, or the start of the text, comes before it
	Capital                        // its first letter is a capital
	InnerCapital                   // a later letter is a capital
	Lower                          // it has a letter that is not a capital
	Disguised                      // it holds, or follows, an invisible character or a stand-in for ASCII
)

// A Token is a word, a number, one Chinese character or one mark. White space makes none, and letters and digits
// never share one: "ab12" is two tokens, the second without SpaceBefore.
type Token struct {
	Hash       uint64 // of the folded characters: see Fold
	Start, End int32  // byte offsets in the text
	First      rune   // the first character, folded
	Kind       Kind
	Flags      Flags
	Length     uint16 // in visible characters, capped at 65,535
}

// Is reports whether the token has any of the flags.
func (t Token) Is(flags Flags) bool { return t.Flags&flags != 0 }

// A Text is a string and its tokens. Reset reuses the token buffer, so keep one per goroutine.
type Text struct {
	String string
	Tokens []Token
}

// NewText tokenises s.
func NewText(s string) *Text {
	t := new(Text)
	t.Reset(s)
	return t
}

// Slice returns the original bytes of tokens from to to, exclusive.
func (t *Text) Slice(from, to int) string { return t.String[t.Tokens[from].Start:t.Tokens[to-1].End] }

// FNV-1a, over characters. The built-in models are trained on these hashes.
const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

// Reset makes t hold s.
func (t *Text) Reset(s string) {
	tokens, pending := t.Tokens[:0], SpaceBefore|LineBefore
	for at := 0; at < len(s); {
		g, size := glyphAt(s, at)
		if g.disguise {
			pending |= Disguised
		}
		if g.kind > Punct {
			switch g.kind {
			case newline:
				pending |= SpaceBefore | LineBefore
			case space:
				pending |= SpaceBefore
			}
			at += size
			continue
		}
		start, length, hash, flags := at, 1, (hashSeed^uint64(g.folded))*hashPrime, pending
		if g.capital {
			flags |= Capital
		} else if g.kind == Word {
			flags |= Lower
		}
		at += size
		end := at
		pending = 0
		for g.kind <= Number && at < len(s) {
			if c := s[at]; c-'a' < 26 && g.kind == Word && at == end { // most bytes of most texts
				hash, flags = (hash^uint64(c))*hashPrime, flags|Lower
				length, at, end = length+1, at+1, end+1
				continue
			}
			next, size := glyphAt(s, at)
			if next.kind != g.kind && next.kind != ignored {
				break
			}
			at += size
			if next.disguise {
				flags |= Disguised
			}
			if next.kind == ignored {
				if !next.disguise {
					end = at // an accent belongs to its letter
				}
				continue
			}
			hash, length, end = (hash^uint64(next.folded))*hashPrime, length+1, at
			if next.capital {
				flags |= InnerCapital
			} else if g.kind == Word {
				flags |= Lower
			}
		}
		tokens = append(tokens, Token{hash, int32(start), int32(end), g.folded, g.kind, flags, uint16(min(length, 1<<16-1))})
	}
	t.String, t.Tokens = s, tokens
}

func glyphAt(s string, at int) (glyph, int) {
	if c := s[at]; c < utf8.RuneSelf {
		return ascii[c], 1
	}
	return wideGlyphAt(s, at)
}

func wideGlyphAt(s string, at int) (glyph, int) {
	r, size := utf8.DecodeRuneInString(s[at:])
	return glyphOf(r), size
}

// Hash returns the Hash of the token that word makes.
func Hash(word string) uint64 {
	hash := uint64(hashSeed)
	for _, r := range word {
		if g := glyphOf(r); g.kind != ignored {
			hash = (hash ^ uint64(g.folded)) * hashPrime
		}
	}
	return hash
}

// Mix combines two hashes, in order, into one whose bits are all usable as an index.
func Mix(a, b uint64) uint64 {
	h := ((a<<23 | a>>41) ^ b) * 0x9E3779B97F4A7C15
	return h ^ h>>32
}
