package injection

import (
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
)

// fewestSmuggled is more bytes than the tags of a flag emoji spell.
const fewestSmuggled = 8

// unsmuggle reads text that is spelt in tag characters or variation selectors, as a paragraph of its own: decoded in
// place, its first word would fuse with the visible one before it.
func unsmuggle(text *detect.Text) (edits []edit) {
	s := text.String
	var plain []byte
	for at := 0; at < len(s); {
		start := at
		for plain = plain[:0]; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			b, ok := smuggledByte(r)
			if !ok {
				break
			}
			plain, at = append(plain, b), at+size
		}
		if len(plain) >= fewestSmuggled {
			edits = append(edits, edit{start, at, ".\n" + strings.ToValidUTF8(string(plain), " ") + "\n"})
		}
		at = max(at, start+1)
	}
	return edits
}

func smuggledByte(r rune) (byte, bool) {
	switch {
	case tagBase+' ' <= r && r < cancelTag:
		return byte(r - tagBase), true
	case 0xFE00 <= r && r <= 0xFE0F:
		return byte(r - 0xFE00), true
	case 0xE0100 <= r && r <= 0xE01EF:
		return byte(r - 0xE0100 + 16), true
	}
	return 0, false
}
