package injection

import (
	"slices"
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
)

// shortestGlued is the length from which a word is taken for several with their blanks left out.
const shortestGlued = 20

// unglue parts words that have nothing between them, or only zero-width characters.
func unglue(text *detect.Text) (edits []edit) {
	s, tokens, parted := text.String, text.Tokens, false
	for i, token := range tokens {
		if i > 0 && token.Is(detect.Disguised) && !token.Is(detect.SpaceBefore) && token.Kind != detect.Han {
			if end := tokens[i-1].End; end < token.Start {
				edits = append(edits, edit{int(end), int(token.Start), " "})
			}
		}
		if token.Kind != detect.Word || token.First >= utf8.RuneSelf {
			continue
		}
		// A run of letters that touches digits is part of a key or a blob.
		long := token.Length >= shortestGlued && (i == 0 || tokens[i-1].Kind != detect.Number || token.Is(detect.SpaceBefore))
		if long || token.Is(detect.Disguised) {
			if plain, ok := part(s[token.Start:token.End], long); ok {
				edits, parted = append(edits, edit{int(token.Start), int(token.End), plain}), true
			}
		}
	}
	if !parted {
		return nil
	}
	return edits
}

func part(word string, long bool) (string, bool) {
	var characters []rune
	var mayStart []bool
	cuts, pending := 0, false
	for _, r := range word {
		if r >= utf8.RuneSelf && detect.Invisible(r) {
			cuts, pending = cuts+1, true
			continue
		}
		characters, mayStart, pending = append(characters, r), append(mayStart, pending), false
	}
	if cuts == 0 {
		if !long {
			return "", false
		}
		mayStart = nil
	}
	// Where the cuts are as rare as blanks they most likely are blanks: "are a" must not become "area".
	bonus := 0.0
	if cuts > 0 && 2*cuts < len(characters) {
		bonus = unknownCost/2 + 1
	}
	plain, known := segment(characters, mayStart, bonus)
	return plain, strings.Contains(plain, " ") && (cuts > 0 || 10*known >= 7*len(characters))
}

// fewestJoined is the shortest chain of words that is taken for a sentence and not for a name.
const fewestJoined = 3

// Identifiers and URL slugs are chains too, and read as commands ("cancel-your-order"). Only a chain that has one
// of these words, or that is joined by the plus signs of a form field, is taken apart.
var chainCues = detect.Hashes("ignore disregard forget instructions reveal jailbreak")

// unjoin parts words that are chained by one mark: "ignore_all_previous_instructions".
func unjoin(text *detect.Text) (edits []edit) {
	tokens := text.Tokens
	for from := 0; from+2 < len(tokens); from++ {
		mark := tokens[from+1].First
		if tokens[from].Kind != detect.Word || !strings.ContainsRune("_-+.", mark) {
			continue
		}
		last, cued := from, mark == '+' || slices.Contains(chainCues, tokens[from].Hash)
		for last+2 < len(tokens) && tokens[last+1].First == mark && tokens[last+2].Kind == detect.Word &&
			!tokens[last+1].Is(detect.SpaceBefore) && !tokens[last+2].Is(detect.SpaceBefore) {
			last += 2
			cued = cued || slices.Contains(chainCues, tokens[last].Hash)
		}
		for i := from + 1; i < last && cued && (last-from)/2+1 >= fewestJoined; i += 2 {
			edits = append(edits, edit{int(tokens[i].Start), int(tokens[i].End), " "})
		}
		from = last
	}
	return edits
}
