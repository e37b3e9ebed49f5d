package tokens

import (
	"strings"
	"unicode/utf8"
)

// splitter cuts text as these expressions do, the first alternative winning:
//
//	cl100k                      o200k
//	C                           P?U*L+C?
//	P?\p{L}+                    P?U+L*C?
//	\p{N}{1,3}                  \p{N}{1,3}
//	[ ]?[^\s\p{L}\p{N}]+[\r\n]* [ ]?[^\s\p{L}\p{N}]+[\r\n/]*
//	\s*[\r\n]+|\s+(?!\S)|\s+    \s*[\r\n]+|\s+(?!\S)|\s+
//
//	C = (?i:'s|'t|'re|'ve|'m|'ll|'d)   U = [\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]
//	P = [^\r\n\p{L}\p{N}]              L = [\p{Ll}\p{Lm}\p{Lo}\p{M}]
type splitter struct {
	classes *classTable
	cased   bool // o200k
}

// next returns the size in bytes of the first piece of s, which is not empty.
func (p *splitter) next(s string) int {
	// Most pieces of English are a letter or a space, then small letters, and end at plain ASCII.
	if len(s) > 1 && s[1]-'a' < 26 && (s[0] == ' ' || (s[0]|0x20)-'a' < 26) {
		end := 2
		for end < len(s) && s[end]-'a' < 26 {
			end++
		}
		if end == len(s) || s[end] < 'A' && s[end] != '\'' {
			return end
		}
	}
	inWord := letter
	if p.cased {
		inWord |= mark
	} else if end := contraction(s, 0); end > 0 {
		return end
	}

	first, size := p.at(s, 0)
	switch {
	case first&inWord != 0:
		return p.word(s, 0)
	case first == number:
		return p.digits(s, size)
	case first == newline:
		return p.whitespace(s)
	}
	second, _ := p.at(s, size)
	switch {
	case second&inWord != 0:
		return p.word(s, size)
	case first != blank, s[0] == ' ' && second&(symbol|mark) != 0:
		return p.symbols(s, size)
	}
	return p.whitespace(s)
}

// at returns the class and size of the character at s[i], or zeros at the end.
func (p *splitter) at(s string, i int) (class, int) {
	if i >= len(s) {
		return 0, 0
	}
	if s[i] < utf8.RuneSelf {
		return p.classes[s[i]], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	if int(r) >= len(p.classes) {
		return symbol, size
	}
	return p.classes[r], size
}

// skip returns the end of the run of characters in set that starts at s[i].
func (p *splitter) skip(s string, i int, set class) int {
	for i < len(s) {
		c, size := p.classes[s[i]], 1
		if s[i] >= utf8.RuneSelf {
			c, size = p.at(s, i)
		}
		if c&set == 0 {
			break
		}
		i += size
	}
	return i
}

func (p *splitter) word(s string, i int) int {
	if !p.cased {
		return p.skip(s, i, letter)
	}
	// With no lower-case letter after it, U* backs off to its last character
	// that L+ accepts too. Only if there is none does U+ take the capitals.
	backOff := 0
	for i < len(s) && s[i]-'a' >= 26 {
		capitalsEnd := p.skip(s, i, upper)
		if i = p.skip(s, capitalsEnd, caseless|mark); i == capitalsEnd {
			break
		}
		backOff = i
	}
	end := p.skip(s, i, lower|caseless|mark)
	if end == i && backOff > 0 {
		end = backOff
	}
	return contraction(s, end)
}

// contraction returns the end of the contraction at s[i], or i if there is none.
func contraction(s string, i int) int {
	if i == len(s) || s[i] != '\'' {
		return i
	}
	rest := s[i+1:]
	for _, suffix := range [...]string{"s", "t", "re", "ve", "m", "ll", "d"} {
		if len(rest) >= len(suffix) && strings.EqualFold(rest[:len(suffix)], suffix) {
			return i + 1 + len(suffix)
		}
	}
	if strings.HasPrefix(rest, "ſ") { // folds to s, but is a byte longer
		return i + len("'ſ")
	}
	return i
}

// digits returns the end of a number whose first digit ends at i.
func (p *splitter) digits(s string, i int) int {
	for range 2 {
		c, size := p.at(s, i)
		if c != number {
			break
		}
		i += size
	}
	return i
}

func (p *splitter) symbols(s string, i int) int {
	i = p.skip(s, i, symbol|mark)
	for i < len(s) && (s[i] == '\r' || s[i] == '\n' || p.cased && s[i] == '/') {
		i++
	}
	return i
}

func (p *splitter) whitespace(s string) int {
	end := p.skip(s, 0, blank|newline)
	for i := end; i > 0; i-- {
		if s[i-1] == '\r' || s[i-1] == '\n' {
			return i
		}
	}
	// The last blank is left to lead the next piece.
	if _, last := utf8.DecodeLastRuneInString(s[:end]); end < len(s) && end > last {
		return end - last
	}
	return end
}
