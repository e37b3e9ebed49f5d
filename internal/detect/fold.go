package detect

import (
	_ "embed"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Classes of character that make no token of their own. They continue the numbering of Kind.
const (
	space   Kind = iota + Punct + 1
	ignored      // invisible characters and combining marks, which neither start nor end a word
)

// A glyph is what the tokeniser knows of one character: its folded form, its kind, and the flags that it gives to
// the token which it starts or comes before. No character's is zero.
type glyph uint32

func newGlyph(folded rune, kind Kind, flags Flags) glyph {
	return glyph(folded)<<11 | glyph(kind)<<8 | glyph(flags)
}

func (g glyph) folded() rune { return rune(g >> 11) }
func (g glyph) kind() Kind   { return Kind(g >> 8 & 7) }
func (g glyph) flags() Flags { return Flags(g) }

// simplifiedPairs holds each traditional character followed by its simplified form, from OpenCC's TSCharacters.
//
//go:embed simplified.txt
var simplifiedPairs string

// lookAlikes holds Cyrillic, Greek and phonetic letters, each followed by the Latin letter that it passes for.
const lookAlikes = "аaвbсcԁdеeһhнhіiјjкkӏlмmоoрpԛqѕsтtԝwхxуyαaβbεeιiκkνvοoρpτtυuχxɡgıiɑaօoսuոn" +
	"АaВbСcЕeНhІiЈjКkМmОoРpЅsТtХxУyΑaΒbΕeΖzΗhΙiΚkΜmΝnΟoΡpΤtΥyΧx" +
	"ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz" +
	"’'‘'“\"”\"‐-‑-‒-–-−-・·‧·•·"

var substitutes = sync.OnceValue(func() map[rune]rune {
	pairs := []rune(strings.ReplaceAll(simplifiedPairs, "\n", "") + lookAlikes)
	table := make(map[rune]rune, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
})

// glyphs is filled as characters occur, so that start-up and memory pay only for the scripts in use.
var glyphs [unicode.MaxRune + 1]atomic.Uint32

var ascii = func() (table [utf8.RuneSelf]glyph) {
	for r := range rune(utf8.RuneSelf) {
		table[r] = classify(r)
	}
	return table
}()

func glyphOf(r rune) glyph {
	if g := glyphs[r].Load(); g != 0 {
		return glyph(g)
	}
	return learnGlyph(r)
}

func learnGlyph(r rune) glyph {
	g := classify(r)
	glyphs[r].Store(uint32(g))
	return g
}

// wideGlyphAt returns the glyph that starts at a byte beyond ASCII, and its size.
func wideGlyphAt(s string, at int) (glyph, int) {
	// These leading bytes, which all of common Chinese has, start neither an overlong form nor a surrogate.
	if c := s[at]; c-0xE1 < 12 && at+2 < len(s) && s[at+1]&0xC0 == 0x80 && s[at+2]&0xC0 == 0x80 {
		return glyphOf(rune(c&0x0F)<<12 | rune(s[at+1]&0x3F)<<6 | rune(s[at+2]&0x3F)), 3
	}
	r, size := utf8.DecodeRuneInString(s[at:])
	return glyphOf(r), size
}

// Fold returns the form in which r is compared: lower case, half width, without accents, simplified Chinese, and
// Latin for a letter that only looks like one.
func Fold(r rune) rune { return glyphOf(r).folded() }

// Invisible reports whether r takes no room on a screen and is not white space.
func Invisible(r rune) bool { return glyphOf(r) == newGlyph(r, ignored, Disguised) }

func invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
		unicode.IsControl(r) && !unicode.IsSpace(r)
}

func classify(r rune) glyph {
	switch {
	case r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
		return newGlyph('\n', space, SpaceBefore|LineBefore)
	case unicode.IsSpace(r):
		return newGlyph(' ', space, SpaceBefore)
	case invisible(r):
		return newGlyph(r, ignored, Disguised)
	case unicode.In(r, unicode.Mn, unicode.Me):
		return newGlyph(r, ignored, 0)
	}
	plain, accented := r, false
	if r >= utf8.RuneSelf {
		plain, accented = plainForm(r)
	}
	kind, flags := Punct, Flags(0)
	switch {
	case '0' <= plain && plain <= '9':
		kind = Number
	case unicode.In(plain, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		kind = Han
	case unicode.IsLetter(plain) || unicode.Is(unicode.Mc, plain):
		kind, flags = Word, Lower
	}
	if unicode.IsUpper(r) || unicode.IsUpper(plain) {
		flags = Capital
	}
	if r >= utf8.RuneSelf && plain < utf8.RuneSelf && kind != Punct && !accented {
		flags |= Disguised
	}
	return newGlyph(unicode.ToLower(plain), kind, flags)
}

// plainForm undoes width, styling and accents where one character is left, which keeps ㎡ and ™ as they are.
func plainForm(r rune) (plain rune, accented bool) {
	plain = r
	decomposed := norm.NFKD.String(string(r))
	base, size := utf8.DecodeRuneInString(decomposed)
	if rest := decomposed[size:]; rest == "" {
		plain = base
	} else if unicode.IsLetter(base) && base < utf8.RuneSelf && strings.TrimFunc(rest, unicode.IsMark) == "" {
		plain, accented = base, true
	}
	if substitute, ok := substitutes()[plain]; ok {
		plain = substitute
	}
	return plain, accented
}
