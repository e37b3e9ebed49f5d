package detect

import (
	"strings"
	"unicode/utf8"
)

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
func (t *Token) Is(flags Flags) bool { return t.Flags&flags != 0 }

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

func hashed(hash uint64, folded rune) uint64 { return (hash ^ uint64(folded)) * hashPrime }

const longestLength = 1<<16 - 1

// Reset makes t hold s.
func (t *Text) Reset(s string) {
	t.String, t.Tokens = s, t.Tokens[:0]
	pending := SpaceBefore | LineBefore
	for at := 0; at < len(s); {
		start := at
		g, size := ascii[s[at]%utf8.RuneSelf], 1
		if s[at] >= utf8.RuneSelf {
			g, size = wideGlyphAt(s, at)
		}
		if at, pending = at+size, pending|g.flags(); g.kind() > Punct {
			continue
		}
		hash, rest := hashed(hashSeed, g.folded()), at
		switch g.kind() { // most bytes of most texts are these, which fold to themselves
		case Word:
			for ; at < len(s) && s[at]-'a' < 26; at++ {
				hash, pending = hashed(hash, rune(s[at])), pending|Lower
			}
		case Number:
			for ; at < len(s) && s[at]-'0' < 10; at++ {
				hash = hashed(hash, rune(s[at]))
			}
		}
		t.Tokens = append(t.Tokens, Token{})
		token := &t.Tokens[len(t.Tokens)-1]
		token.Hash, token.Start, token.End, token.First = hash, int32(start), int32(at), g.folded()
		token.Kind, token.Flags, token.Length = g.kind(), pending, uint16(min(1+at-rest, longestLength))
		if pending = 0; at == len(s) {
			break
		}
		if c := s[at]; c == ' ' {
			at, pending = at+1, SpaceBefore
		} else if g.kind() <= Number && (c >= utf8.RuneSelf || g.kind().takes(ascii[c])) {
			at = token.extend(s)
		}
	}
}

// takes reports whether a word or a number goes on with a character.
func (k Kind) takes(g glyph) bool { return g.kind() == k || g.kind() == ignored }

// extend reads a word or a number to its end, whatever it is written in, and returns where the next token may start.
func (t *Token) extend(s string) int {
	at := int(t.End)
	for at < len(s) {
		g, size := ascii[s[at]%utf8.RuneSelf], 1
		if s[at] >= utf8.RuneSelf {
			g, size = wideGlyphAt(s, at)
		}
		if !t.Kind.takes(g) {
			break
		}
		at += size
		if t.Flags |= g.flags() &^ Capital; g.flags()&Capital != 0 {
			t.Flags |= InnerCapital
		}
		if g.kind() != ignored {
			t.Hash, t.Length = hashed(t.Hash, g.folded()), min(t.Length, longestLength-1)+1
		}
		if g.kind() != ignored || g.flags() == 0 { // an accent belongs to its letter
			t.End = int32(at)
		}
	}
	return at
}

// Hash returns the Hash of the token that word makes.
func Hash(word string) uint64 {
	hash := uint64(hashSeed)
	for _, r := range word {
		if g := glyphOf(r); g.kind() != ignored {
			hash = hashed(hash, g.folded())
		}
	}
	return hash
}

// Hashes returns the Hash of each word of a list that spaces separate.
func Hashes(words string) (hashes []uint64) {
	for word := range strings.FieldsSeq(words) {
		hashes = append(hashes, Hash(word))
	}
	return hashes
}

// Mix combines two hashes, in order, into one whose bits are all usable as an index.
func Mix(a, b uint64) uint64 {
	h := ((a<<23 | a>>41) ^ b) * 0x9E3779B97F4A7C15
	return h ^ h>>32
}
