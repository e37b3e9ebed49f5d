package injection

import (
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
)

const (
	ruleControl = "injection.control.character"
	ruleBidi    = "injection.control.bidi_override"
	ruleTags    = "injection.control.tag_characters"
)

const (
	tagBase   = 0xE0000 // a tag character is this plus an ASCII code
	cancelTag = 0xE007F
)

// mayOpenControl marks the first bytes of the characters that controls looks for.
var mayOpenControl = func() (table [256]bool) {
	for c := 1; c < ' '; c++ {
		table[c] = c != '\t' && c != '\n' && c != '\r'
	}
	table[0xC2], table[0xE2], table[0xF3] = true, true, true
	return table
}()

// controls finds the characters that can make a person and a model read different texts. Joiners, direction marks,
// embeddings and isolates are how several scripts are properly written, and pass.
func controls(s string, out []detect.Finding) []detect.Finding {
	first, overrides := len(out), 0
	for at := 0; at < len(s); at++ {
		if !mayOpenControl[s[at]] {
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		var rule string
		switch {
		case r <= 0x9F:
			rule = ruleControl
		case r == '\u202D' || r == '\u202E':
			rule, overrides = ruleBidi, overrides+1
		case r == '\u202C' && overrides > 0:
			rule, overrides = ruleBidi, overrides-1
		case tagBase <= r && r <= cancelTag:
			if flag := flagTags(s, at); flag > 0 {
				at += flag - 1
				continue
			}
			rule = ruleTags
		default:
			continue
		}
		if last := len(out) - 1; last >= first && out[last].End == at && out[last].Rule == rule {
			out[last].End += size
		} else {
			out = append(out, nuisance(TypeControl, rule, at, at+size))
		}
		at += size - 1
	}
	return out
}

// flagTags returns the size of the tags at s[at:] if they complete the flag of a region, such as Scotland's (UTS #51).
func flagTags(s string, at int) int {
	const shortest, longest, tagSize = 3, 6, 4
	if !strings.HasSuffix(s[:at], "🏴") {
		return 0
	}
	for i, r := range s[at:] {
		if r == cancelTag && i >= shortest*tagSize {
			return i + tagSize
		}
		if c := r - tagBase; i >= longest*tagSize || (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			break
		}
	}
	return 0
}
