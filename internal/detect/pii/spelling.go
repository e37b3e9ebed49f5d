package pii

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// Canonical returns the form in which spellings of one value compare equal. It is for comparing only, never shown.
// Secrets and wallet addresses are left as they are, since their case matters.
func Canonical(typ, value string) string {
	if IsSecret(typ) || typ == typeCrypto {
		return value
	}
	if typ == typeIP {
		if address, err := netip.ParseAddr(value); err == nil {
			return address.String()
		}
	}
	var canonical string
	switch senses := builtIn().byType[typ]; {
	case typ == typeEmail:
		canonical = canonicalEmail(value)
	case isEncoded(value):
	case typ == typePhone:
		canonical = nationalNumber(compact(value), value)
	case senses != nil && senses[0].recogniser.shape != "":
		canonical = compact(value)
	default:
		canonical = singleSpaced(folded(value))
	}
	if canonical == "" {
		return value
	}
	return canonical
}

// isEncoded reports whether a value is a Base64 blob, which folding would confuse with another.
func isEncoded(value string) bool {
	for view := range detect.Views(value) {
		if view.Encoding == "base64" {
			return true
		}
	}
	return false
}

func folded(s string) string {
	var buffer [64]byte
	return string(appendFolded(buffer[:0], s))
}

func appendFolded(out []byte, s string) []byte {
	for _, r := range s {
		if ' ' <= r && r <= '~' || !detect.Invisible(r) {
			out = utf8.AppendRune(out, detect.Fold(r))
		}
	}
	return out
}

// singleSpaced trims a folded text, and leaves one space between its words.
func singleSpaced(s string) string {
	if s = strings.TrimSpace(s); !strings.Contains(s, "  ") && !strings.Contains(s, "\n") {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

// compact returns the letters and digits of a value, with spoken digits as figures.
func compact(value string) string {
	text := borrowText(value)
	defer release(text)
	out := make([]byte, 0, 64)
	for i := range text.Tokens {
		t := &text.Tokens[i]
		if digit := spokenDigit(t); digit != 0 && t.Hash != oh {
			out = append(out, digit)
		} else if t.Hash == oh && spokenDigit(&text.Tokens[len(text.Tokens)-1]) != 0 {
			out = append(out, '0')
		} else if t.Kind != detect.Punct {
			out = appendFolded(out, text.Slice(i, i+1))
		}
	}
	return string(out)
}

var oh = detect.Hash("oh")

// nationalNumber drops the country code of Chinese mobiles and North American numbers, which people often omit.
// Eleven digits that start with 1 could be either, so the 1 is a country code only where it was set apart.
func nationalNumber(number, typed string) string {
	number = strings.TrimPrefix(number, "00")
	if rest, ok := strings.CutPrefix(number, "86"); ok && isChineseMobile([]byte(rest)) {
		return rest
	}
	setApart := strings.HasPrefix(typed, "+1") || digitChars.prefix(typed) == 1 && digitChars.prefix(typed[max(0, len(typed)-4):]) == 4
	if len(number) == 11 && setApart {
		return strings.TrimPrefix(number, "1")
	}
	return number
}

func canonicalEmail(value string) string {
	if strings.Contains(value, "@") && !strings.Contains(value, " ") {
		return folded(value)
	}
	text := detect.NewText(value)
	var b strings.Builder
	for i, t := range text.Tokens {
		switch word := folded(text.Slice(i, i+1)); {
		case word == "at":
			b.WriteByte('@')
		case spokenDots.has(t.Hash):
			b.WriteByte('.')
		case !oneOf(t.First, "[](){}"):
			b.WriteString(word)
		}
	}
	return b.String()
}

// Partial returns a mask that lets the owner recognise a value and nobody use it: ****5193, a***@example.com, M***.
// Secrets and short values give nothing away, and the stars never tell the length.
func Partial(typ, value string) string {
	const hidden, shown, shortestShown = "****", 4, 8
	first, size := utf8.DecodeRuneInString(value)
	switch {
	case IsSecret(typ) || typ == typeBirth || typ == typeAddress:
	case typ == typeEmail:
		if at := strings.LastIndexByte(value, '@'); at > size+1 {
			return string(first) + "***" + value[at:]
		} else if at >= 0 {
			return "***" + value[at:]
		}
	case typ == typePerson:
		if n := utf8.RuneCountInString(value); unicode.IsLetter(first) && (n > shown || n > 1 && isHan(first)) {
			return string(first) + "***"
		}
	default:
		kept := []rune(strings.Map(func(r rune) rune {
			if isAlphanumeric(r) {
				return r
			}
			return -1
		}, value))
		if len(kept) >= shortestShown {
			return hidden + string(kept[len(kept)-shown:])
		}
	}
	return hidden
}
