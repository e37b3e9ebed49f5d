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
	space Kind = iota + Punct + 1
	newline
	ignored // invisible characters and combining marks, which neither start nor end a word
)

// A glyph is what the tokeniser knows of one character.
type glyph struct {
	folded   rune
	kind     Kind
	capital  bool
	disguise bool // it stands for an ASCII letter or digit, or is invisible
}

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

// pages caches glyphs 256 characters at a time, so that start-up pays only for the scripts that occur.
var pages [unicode.MaxRune>>8 + 1]atomic.Pointer[[256]glyph]

var ascii = func() (table [utf8.RuneSelf]glyph) {
	for r := range rune(utf8.RuneSelf) {
		table[r] = classify(r)
	}
	return table
}()

func glyphOf(r rune) glyph {
	page := pages[r>>8].Load()
	if page == nil {
		page = new([256]glyph)
		for i := range rune(len(page)) {
			page[i] = classify(r&^0xFF | i)
		}
		pages[r>>8].Store(page)
	}
	return page[r&0xFF]
}

// Fold returns the form in which r is compared: lower case, half width, without accents, simplified Chinese, and
// Latin for a letter that only looks like one.
func Fold(r rune) rune { return glyphOf(r).folded }

// Invisible reports whether r takes no room on a screen and is not white space.
func Invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
		unicode.IsControl(r) && !unicode.IsSpace(r)
}

func classify(r rune) glyph {
	switch {
	case r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
		return glyph{folded: '\n', kind: newline}
	case unicode.IsSpace(r):
		return glyph{folded: ' ', kind: space}
	case Invisible(r):
		return glyph{folded: r, kind: ignored, disguise: true}
	case unicode.In(r, unicode.Mn, unicode.Me):
		return glyph{folded: r, kind: ignored}
	}
	plain, accented := r, false
	if r >= utf8.RuneSelf {
		plain, accented = plainForm(r)
	}
	g := glyph{folded: unicode.ToLower(plain), kind: Punct, capital: unicode.IsUpper(r) || unicode.IsUpper(plain)}
	switch {
	case '0' <= plain && plain <= '9':
		g.kind = Number
	case unicode.In(plain, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		g.kind = Han
	case unicode.IsLetter(plain) || unicode.Is(unicode.Mc, plain):
		g.kind = Word
	}
	g.disguise = r >= utf8.RuneSelf && plain < utf8.RuneSelf && g.kind != Punct && !accented
	return g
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
