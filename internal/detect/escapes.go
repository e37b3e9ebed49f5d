package detect

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// opensEscape holds the first bytes of the escapes. 0xF3 is that of the Unicode tag characters.
var opensEscape = [256]bool{'%': true, '&': true, '\\': true, 0xF3: true}

func unescape(s string) *View {
	var out []byte
	var swaps []swap
	copied := 0
	for at := 0; at < len(s); at++ {
		for at < len(s) && !opensEscape[s[at]] {
			at++
		}
		if at == len(s) {
			break
		}
		plain, size := escapeAt(s[at:])
		if size == 0 {
			continue
		}
		out = append(out, s[copied:at]...)
		swaps = append(swaps, swap{len(out), len(out) + len(plain), at, at + size})
		out = append(out, plain...)
		copied = at + size
		at = copied - 1
	}
	if swaps == nil {
		return nil
	}
	return &View{Text: string(append(out, s[copied:]...)), Encoding: "escapes", swaps: swaps}
}

// escapeAt decodes the escape that s starts with. Its size is zero when there is none.
func escapeAt(s string) (plain string, size int) {
	const longestEntity = 10
	switch s[0] {
	case '%':
		if b, ok := hexAt(s, 1, 2); ok {
			return string([]byte{byte(b)}), 3
		}
	case '&':
		if end := strings.IndexByte(s[:min(len(s), longestEntity)], ';') + 1; end > 3 {
			if plain := html.UnescapeString(s[:end]); utf8.RuneCountInString(plain) == 1 {
				return plain, end
			}
		}
	case '\\':
		return backslashAt(s)
	default:
		if r, size := utf8.DecodeRuneInString(s); 0xE0020 <= r && r <= 0xE007E {
			return string(r - 0xE0000), size
		}
	}
	return "", 0
}

func backslashAt(s string) (plain string, size int) {
	if len(s) < 2 {
		return "", 0
	}
	switch s[1] {
	case 'n', 'r':
		return "\n", 2
	case 't':
		return "\t", 2
	case 'x':
		if b, ok := hexAt(s, 2, 2); ok {
			return string([]byte{byte(b)}), 4
		}
	case 'u':
		r, ok := hexAt(s, 2, 4)
		if low, paired := hexAt(s, 8, 4); ok && paired && s[6:8] == `\u` && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, low)), 12
		} else if ok {
			return string(r), 6
		}
	}
	return "", 0
}

func hexAt(s string, at, digits int) (n rune, ok bool) {
	for i := at; i < at+digits; i++ {
		if i >= len(s) || !isHex(s[i]) {
			return 0, false
		}
		n = n<<4 | rune(s[i]&0x0F+s[i]>>6*9)
	}
	return n, true
}

func isHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }
