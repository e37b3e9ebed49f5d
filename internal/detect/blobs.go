package detect

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

var inBlob = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_" {
		table[c] = true
	}
	return table
}()

// shortestBlob is the Base64 length of an 11-digit phone number, without its padding.
const shortestBlob = 15

// nextBlob returns the first long run of Base64 characters or of spaced hex pairs from an offset on, or an empty span.
func nextBlob(s string, from int) (start, end int) {
	for start = from; start+shortestBlob <= len(s); start = end + 1 {
		// Looking back from where the shortest blob would end leaves most of a text unread.
		for end = start + shortestBlob - 1; end >= start && inBlob[s[end]]; {
			end--
		}
		if end >= start && (s[end] != ' ' || end < start+2 || !isHexPair(s[end+1:])) {
			continue
		}
		if end = endOfRun(s, start); end-start >= shortestBlob {
			for limit := min(len(s), end+2); end < limit && s[end] == '='; {
				end++
			}
			return start, end
		}
	}
	return 0, 0
}

// endOfRun returns the end of the Base64 characters that start at an offset, joining wrapped lines and hex pairs.
func endOfRun(s string, at int) int {
	const shortestWrappedLine = 60
	for line := at; at < len(s); {
		if inBlob[s[at]] {
			at++
		} else if n := at - line; n >= shortestWrappedLine && n%4 == 0 && (s[at] == '\n' || strings.HasPrefix(s[at:], "\r\n")) {
			at += strings.IndexByte(s[at:], '\n') + 1
			line = at
		} else if n == 2 && s[at] == ' ' && isHex(s[line]) && isHex(s[line+1]) && isHexPair(s[at+1:]) {
			at++
			line = at
		} else {
			break
		}
	}
	return at
}

func isHexPair(s string) bool {
	return len(s) >= 2 && isHex(s[0]) && isHex(s[1]) && (len(s) == 2 || !inBlob[s[2]])
}

// decodeBlob returns the text that a blob holds, or nil. Most are long words or identifiers, which cost no allocation.
func decodeBlob(s string, start, end int) *View {
	var digitsBuffer, plainBuffer [128]byte
	digits := digitsBuffer[:0]
	for _, c := range []byte(s[start:end]) {
		switch c {
		case '-':
			digits = append(digits, '+')
		case '_':
			digits = append(digits, '/')
		case ' ', '\r', '\n', '=':
		default:
			digits = append(digits, c)
		}
	}
	encoding := "hex"
	plain, err := hex.AppendDecode(plainBuffer[:0], bytes.TrimPrefix(digits, []byte("0x")))
	if err != nil || !readable(plain) {
		if s[start+2] == ' ' {
			return nil
		}
		// What decodes before an error counts: a word on the next line must not hide a blob.
		plain, _ = base64.RawStdEncoding.AppendDecode(plainBuffer[:0], digits)
		if encoding = "base64"; !readable(plain) {
			return nil
		}
	}
	return &View{Text: string(plain), Encoding: encoding, swaps: []swap{{0, len(plain), start, end}}}
}

// readable reports whether b is text, give or take a few stray bytes at its end.
func readable(b []byte) bool {
	const shortest, longEnough = 8, 40
	for at := 0; at < len(b); {
		r, size := utf8.DecodeRune(b[at:])
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return at >= longEnough
		}
		at += size
	}
	return len(b) >= shortest
}
