package search

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
)

// Stem returns a hash that the forms of an English word share: hike, hikes, hiked and hiking; buy and bought.
// Any other token keeps its own hash.
func Stem(text *detect.Text, i int) uint64 {
	const longest = 24
	token := text.Tokens[i]
	if token.Kind != detect.Word || token.Length < 3 || token.Length > longest {
		return token.Hash
	}
	if hash, ok := irregular[token.Hash]; ok {
		return hash
	}
	letters := make([]byte, 0, longest)
	for _, r := range text.Slice(i, i+1) {
		if r < 'a' || r > 'z' {
			r = detect.Fold(r)
		}
		if r < utf8.RuneSelf {
			letters = append(letters, byte(r))
		}
	}
	if len(letters) != int(token.Length) {
		return token.Hash
	}
	return detect.Hash(string(stem(letters)))
}

// stem shortens a word in place. It follows the outline of Porter's algorithm with far fewer suffixes, because
// joining two different words costs more here than missing a rare form.
func stem(w []byte) []byte {
	w = withoutDerivation(withoutTense(withoutPlural(w)))
	switch last := len(w) - 1; {
	case w[last] == 'e' && last > 2 && !isShort(w[:last]):
		w = w[:last]
	case w[last] == 'y' && last > 1 && !isVowel(w[last-1]):
		w[last] = 'i'
	}
	// These bring celebrate to celebration, allergy to allergic and cancel to cancelled.
	for _, suffix := range [...]string{"at", "i"} {
		w, _ = cut(w, suffix, 5)
	}
	if len(w) > 5 && ends(w, "ll") {
		w = w[:len(w)-1]
	}
	return w
}

func withoutPlural(w []byte) []byte {
	if len(w) < 4 || ends(w, "ss") || ends(w, "us") || ends(w, "is") {
		return w
	}
	if ends(w, "xes") {
		return w[:len(w)-2]
	}
	w, _ = cut(w, "s", 3)
	return w
}

func withoutTense(w []byte) []byte {
	base, found := cut(w, "ing", 3)
	if !found && !ends(w, "eed") {
		base, found = cut(w, "ed", 3)
	}
	if !found || !bytes.ContainsAny(base, "aeiouy") {
		return w
	}
	if n := len(base); n > 3 && base[n-1] == base[n-2] && strings.IndexByte("bdgmnprt", base[n-1]) >= 0 {
		return base[:n-1]
	}
	if isShort(base) {
		return append(base, 'e')
	}
	return base
}

// derivations give each suffix, how much of it stays, and the shortest stem that it may leave.
var derivations = [...]struct {
	suffix         string
	kept, shortest int
}{
	{"fully", 0, 4}, {"ically", 0, 5}, {"ly", 0, 5}, {"ness", 0, 4}, {"ful", 0, 4}, {"ment", 0, 5},
	{"tion", 1, 4}, {"sion", 1, 5}, {"ical", 0, 5}, {"ic", 0, 5}, {"ist", 0, 5}, {"er", 0, 5},
}

func withoutDerivation(w []byte) []byte {
	for _, d := range derivations {
		if base, found := cut(w, d.suffix, d.shortest); found {
			return w[:len(base)+d.kept]
		}
	}
	return w
}

func ends(w []byte, suffix string) bool {
	return len(w) >= len(suffix) && w[len(w)-1] == suffix[len(suffix)-1] && string(w[len(w)-len(suffix):]) == suffix
}

func cut(w []byte, suffix string, shortest int) ([]byte, bool) {
	if len(w)-len(suffix) >= shortest && ends(w, suffix) {
		return w[:len(w)-len(suffix)], true
	}
	return w, false
}

func isVowel(c byte) bool { return c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u' }

// isShort reports whether w is one syllable with one vowel and one final consonant, where a final e makes another
// word: plan and plane, car and care.
func isShort(w []byte) bool {
	n := len(w)
	return n >= 3 && strings.IndexByte("aeiouwxy", w[n-1]) < 0 && isVowel(w[n-2]) && !bytes.ContainsAny(w[:n-2], "aeiou")
}
