package tokens

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// plain is the slow twin of an Encoding: the published expression, and
// byte-pair encoding by its definition, over tiktoken-go's vocabulary.
type plain struct {
	pattern *regexp.Regexp
	ranks   map[string]uint
}

var twins = map[string]func() plain{
	"o200k": newPlain("o200k",
		`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|`+
			`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|`+
			`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|[\s]*[\r\n]+`),
	"cl100k": newPlain("cl100k",
		`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|[\s]*[\r\n]+`),
}

func newPlain(name, pattern string) func() plain {
	return sync.OnceValue(func() plain {
		// Go's \s is ASCII only, and it has no look-ahead: count handles the
		// closing \s+(?!\S)|\s+ through the capture group.
		expression := strings.ReplaceAll(`^(?:`+pattern+`|([\s]+))`, `\s`, `\t-\r\x{85}\p{Z}`)
		p := plain{regexp.MustCompile(expression), map[string]uint{}}
		for rank := uint(0); ; rank++ {
			token, err := references[name].Decode([]uint{rank})
			if err != nil {
				return p
			}
			p.ranks[token] = rank
		}
	})
}

func (p plain) count(text string) int {
	count := 0
	for text != "" {
		match := p.pattern.FindStringSubmatch(text)
		piece := match[0]
		if _, last := utf8.DecodeLastRuneInString(piece); len(match[1]) > last && piece != text {
			piece = piece[:len(piece)-last]
		}
		count += p.merge(piece)
		text = text[len(piece):]
	}
	return count
}

func (p plain) merge(piece string) int {
	cuts := make([]int, len(piece)+1)
	for i := range cuts {
		cuts[i] = i
	}
	for {
		at, lowest := -1, ^uint(0)
		for i := 1; i < len(cuts)-1; i++ {
			if rank, ok := p.ranks[piece[cuts[i-1]:cuts[i+1]]]; ok && rank < lowest {
				at, lowest = i, rank
			}
		}
		if at < 0 {
			return len(cuts) - 1
		}
		cuts = slices.Delete(cuts, at, at+1)
	}
}
