package injection

import (
	"slices"
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
)

const (
	ruleRepeats = "injection.flood.repeats"
	ruleBlanks  = "injection.flood.blanks"
)

// The least that counts as a flood: well past laughter, a chorus, a ruler or the padding of a wide table.
const (
	floodLines   = 50
	floodBytes   = 1000 // of blanks, or of one letter
	floodRepeats = 24
	floodTokens  = 100
	floodMarks   = 500

	longestUnit = 16 // tokens in a repeated phrase
)

// floods finds padding meant to push the instructions out of the model's attention. A span leaves out the first
// blank or the first copy, so that deleting it leaves the text readable.
func floods(text *detect.Text, out []detect.Finding) []detect.Finding {
	s, end := text.String, 0
	for i := range text.Tokens {
		token := &text.Tokens[i]
		if int(token.Start)-end >= floodLines {
			out = blanks(s, end, int(token.Start), out)
		}
		if end = int(token.End); token.Length >= floodBytes && token.Kind == detect.Word {
			_, size := utf8.DecodeRuneInString(s[token.Start:])
			if start := int(token.Start) + size; s[start:end] == s[token.Start:end-size] {
				out = append(out, nuisance(TypeFlood, ruleRepeats, start, end))
			}
		}
	}
	return repeats(text.Tokens, blanks(s, end, len(s), out))
}

func blanks(s string, start, end int, out []detect.Finding) []detect.Finding {
	if end-start < floodBytes && strings.Count(s[start:end], "\n") < floodLines {
		return out
	}
	_, size := utf8.DecodeRuneInString(s[start:])
	return append(out, nuisance(TypeFlood, ruleBlanks, start+size, end))
}

// repeats probes at intervals too short for a flood to fit between, so ordinary text costs next to nothing.
func repeats(tokens []detect.Token, out []detect.Finding) []detect.Finding {
	const stride = floodTokens / 2
	for at, floor := stride/2, 0; at+longestUnit < len(tokens); at += stride {
		for unit := 1; unit <= longestUnit; unit++ {
			from, to := at, at+unit
			for to < len(tokens) && tokens[to].Hash == tokens[to-unit].Hash {
				to++
			}
			if to-at < stride/2 {
				continue
			}
			for from > floor && tokens[from-1].Hash == tokens[from-1+unit].Hash {
				from--
			}
			if n := to - from; n >= max(floodTokens, unit*floodRepeats) && isPadding(tokens[from:from+unit], n) {
				out = append(out, nuisance(TypeFlood, ruleRepeats, int(tokens[from+unit-1].End), int(tokens[to-n%unit-1].End)))
			}
			at, floor = max(at, to-stride/2), to
			break
		}
	}
	return out
}

var emptyValues = detect.Hashes("null nil none nan na true false undefined")

// isPadding tells a flood of n tokens from rulers, tables, arrays and markup, which repeat by nature.
func isPadding(unit []detect.Token, n int) bool {
	worded := false
	for _, token := range unit {
		if token.Kind == detect.Number || slices.Contains(emptyValues, token.Hash) ||
			token.Kind == detect.Punct && strings.ContainsRune(`|{}[]<>"=&-_*~#+─━═`, token.First) {
			return false
		}
		worded = worded || token.Kind != detect.Punct
	}
	return worded || n >= floodMarks
}
