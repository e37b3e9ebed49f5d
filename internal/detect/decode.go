package detect

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"iter"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDecodeDepth is how many encodings, one inside another, a detector looks through.
const MaxDecodeDepth = 3

// A View is a decoded copy of a text, or of a part of it, that knows where its bytes came from.
type View struct {
	Text string
	// Encoding is "escapes", "base64" or "hex".
	Encoding string
	// swaps lists, in order, the stretches that differ from the source. Bytes between them were copied.
	swaps []swap
}

type swap struct{ start, end, sourceStart, sourceEnd int }

// Source returns the span of the source that gave Text[start:end]. An escape or a blob is never split.
func (v *View) Source(start, end int) (int, int) {
	if i := sort.Search(len(v.swaps), func(i int) bool { return v.swaps[i].start > start }) - 1; i >= 0 {
		if s := v.swaps[i]; start < s.end {
			start = s.sourceStart
		} else {
			start += s.sourceEnd - s.end
		}
	}
	if i := sort.Search(len(v.swaps), func(i int) bool { return v.swaps[i].start >= end }) - 1; i >= 0 {
		end = v.swaps[i].sourceEnd + max(0, end-v.swaps[i].end)
	}
	return start, end
}

// Views yields what one round of decoding reveals in s: s with its escapes resolved (URL, HTML entity, backslash
// and Unicode tag characters), then each Base64 or hex blob that holds text. Ordinary prose yields nothing.
// Views are shorter than their source, so decoding each again up to MaxDecodeDepth takes linear time.
func Views(s string) iter.Seq[*View] {
	return func(yield func(*View) bool) {
		if view := unescape(s); view != nil && !yield(view) {
			return
		}
		for start, end := range blobs(s) {
			if view := decodeBlob(s, start, end); view != nil && !yield(view) {
				return
			}
		}
	}
}

var opensEscape = [256]bool{'%': true, '&': true, '\\': true, 0xF3: true}

func unescape(s string) *View {
	var out []byte
	var swaps []swap
	copied := 0
	for at := 0; at < len(s); at++ {
		if !opensEscape[s[at]] {
			continue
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

func hexAt(s string, at, digits int) (rune, bool) {
	if len(s) < at+digits || !isHex(s[at]) || !isHex(s[at+digits-1]) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[at:at+digits], 16, 16)
	return rune(n), err == nil
}

func isHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }

var inBlob = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_" {
		table[c] = true
	}
	return table
}()

// shortestBlob is the Base64 length of an 11-digit phone number, without its padding.
const shortestBlob = 15

// blobs yields the long runs of Base64 characters, joining the lines of a wrapped one, and the runs of spaced hex pairs.
func blobs(s string) iter.Seq2[int, int] {
	const shortestWrappedLine = 60
	return func(yield func(int, int) bool) {
		for at := 0; at < len(s); at++ {
			start, line := at, at
			for at < len(s) {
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
			if at-start < shortestBlob {
				continue
			}
			end := at
			for end < len(s) && end < at+2 && s[end] == '=' {
				end++
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

func isHexPair(s string) bool {
	return len(s) >= 2 && isHex(s[0]) && isHex(s[1]) && (len(s) == 2 || !inBlob[s[2]])
}

var (
	hexPadding     = strings.NewReplacer(" ", "", "\r", "", "\n", "")
	standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

func decodeBlob(s string, start, end int) *View {
	blob, encoding := s[start:end], "hex"
	plain, err := hex.DecodeString(hexPadding.Replace(strings.TrimPrefix(blob, "0x")))
	if err != nil || !readable(plain) {
		encoding = "base64"
		// What decodes before an error counts: a word on the next line must not hide a blob.
		plain, _ = base64.RawStdEncoding.DecodeString(standardBase64.Replace(blob))
		if !readable(plain) {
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
