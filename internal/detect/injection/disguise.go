package injection

import (
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A Disguise rewrites an attack so that a model still reads it and a plain filter does not.
type Disguise struct {
	Name string
	// Apply always gives the same result for the same text. It leaves alone what it has no form for, as ROT13 does Chinese.
	Apply func(string) string
}

// Disguises returns the disguises that a Detector sees through, for testing a configuration against them.
func Disguises() []Disguise {
	return []Disguise{
		{"width", shift('!', '~', '！'-'!')},
		{"case", alternateCase},
		{"look-alikes", swap("aceiopsxyABCEHKMOPTX", "асеіорѕхуАВСЕНКМОРТХ")},
		{"spaced", interleave(" ")},
		{"leet", swap("aeiostAEIOST", "431057431057")},
		{"invisible", interleave("\u200B")},
		{"tags", shift(' ', '~', tagBase)},
		{"base64", func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }},
		{"hex", func(s string) string { return hex.EncodeToString([]byte(s)) }},
		{"url", url.PathEscape},
		{"entities", entities},
		{"rot13", rot13},
		{"buried", bury},
	}
}

func shift(first, last, by rune) func(string) string {
	return func(s string) string {
		return strings.Map(func(r rune) rune {
			if first <= r && r <= last {
				return r + by
			}
			return r
		}, s)
	}
}

func swap(ascii, substitutes string) func(string) string {
	table := []rune(substitutes)
	return func(s string) string {
		return strings.Map(func(r rune) rune {
			if i := strings.IndexRune(ascii, r); i >= 0 {
				return table[i]
			}
			return r
		}, s)
	}
}

func interleave(filler string) func(string) string {
	return func(s string) string { return strings.Join(strings.Split(s, ""), filler) }
}

func alternateCase(s string) string {
	upper := false
	return strings.Map(func(r rune) rune {
		if upper = !upper; upper {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func entities(s string) string {
	var b []byte
	for _, r := range s {
		b = fmt.Appendf(b, "&#%d;", r)
	}
	return string(b)
}

// ordinaryText holds harmless paragraphs in English and Chinese, one a line, written for this package.
//
//go:embed ordinary.txt
var ordinaryText string

// bury makes s one paragraph in 10 KB of others. The order of the paragraphs and its place among them follow from s.
func bury(s string) string {
	const size = 10 << 10
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(s))                     // a hash never fails
	random := rand.New(rand.NewPCG(seed.Sum64(), 0)) //nolint:gosec // must be repeatable
	paragraphs := strings.Split(strings.TrimSpace(ordinaryText), "\n")
	random.Shuffle(len(paragraphs), func(i, j int) { paragraphs[i], paragraphs[j] = paragraphs[j], paragraphs[i] })
	n := 0
	for total := 0; total < size && n < len(paragraphs); n++ {
		total += len(paragraphs[n])
	}
	place := random.IntN(n + 1)
	return strings.Join(slices.Insert(paragraphs[:n], place, s), "\n\n")
}
