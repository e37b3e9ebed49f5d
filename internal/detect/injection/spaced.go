package injection

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// fewestSpaced is the shortest run of characters set apart that is put together again, as in 忽.略.指.令.
const fewestSpaced = 4

// unspace puts together characters that were set apart by blanks or marks: "i g n o r e", "i-g-n-o-r-e".
func unspace(text *detect.Text) (edits []edit) {
	var run []detect.Token
	letters, last := 0, 0
	flush := func() {
		if letters >= fewestSpaced {
			if plain, ok := rejoin(text.String, run); ok {
				edits = append(edits, edit{int(run[0].Start), int(run[len(run)-1].End), plain})
			}
		}
		run, letters = run[:0], 0
	}
	for i, token := range text.Tokens {
		if token.Kind == detect.Punct {
			continue
		}
		if len(run) > 0 && (token.Length > 1 || !setApart(text, last, i)) {
			flush()
		}
		if last = i; token.Length == 1 {
			if run = append(run, token); token.Kind != detect.Number {
				letters++
			}
		}
	}
	flush()
	return edits
}

// setApart reports whether two characters with only marks and blanks between them belong to one run.
func setApart(text *detect.Text, before, after int) bool {
	const widestGap = 24 // tokens, enough for the markup between two words
	tokens := text.Tokens
	gap := text.String[tokens[before].End:tokens[after].Start]
	resumes := after+1 < len(tokens) && tokens[after+1].Kind == detect.Han && !tokens[after+1].Is(detect.SpaceBefore)
	return (after > before+1 || tokens[after].Is(detect.SpaceBefore)) && after-before <= widestGap &&
		!strings.Contains(gap, "\n\n") && (!resumes || !strings.Contains(gap, "。"))
}

// rejoin spells out a run of single characters, and reports whether it reads as text and not as a list of options.
func rejoin(s string, run []detect.Token) (string, bool) {
	const surelyText = 12
	gaps, worded := gapsOf(s, run)
	var b strings.Builder
	var group []rune
	known := 0
	for i, token := range run {
		r, _ := utf8.DecodeRuneInString(s[token.Start:])
		group = append(group, r)
		if gaps[i] == "" && i+1 < len(run) && (run[i+1].Kind == token.Kind || worded && token.Kind != detect.Han && run[i+1].Kind != detect.Han) {
			continue
		}
		switch word := string(group); {
		case token.Kind == detect.Han, cost(appendLetters(nil, word)) < unknownCost:
			known += len(group)
			b.WriteString(word)
		case worded && len(group) <= longestWord || token.Kind == detect.Number || token.First >= utf8.RuneSelf:
			b.WriteString(word)
		default:
			words, n := segment(group, nil, 0)
			known += n
			b.WriteString(words)
		}
		b.WriteString(gaps[i])
		if !worded && i+1 < len(run) && needsBlank(token, gaps[i], run[i+1]) {
			b.WriteByte(' ')
		}
		group = group[:0]
	}
	return b.String(), known >= fewestSpaced || len(run) >= surelyText
}

// needsBlank guesses where a blank was, in a run that shows none.
func needsBlank(before detect.Token, gap string, after detect.Token) bool {
	switch {
	case before.Kind == detect.Han || after.Kind == detect.Han:
		return false
	case gap == "":
		return true
	case gap == ".":
		return after.Is(detect.Capital)
	}
	return strings.ContainsAny(gap[len(gap)-1:], ",;:!?")
}

// gapsOf returns what follows each character of a run once the filler is taken out, and whether that includes the
// blanks between words. The filler is the commonest gap; where none is common, every gap is filler.
func gapsOf(s string, run []detect.Token) (gaps []string, worded bool) {
	gaps = make([]string, len(run))
	counts, filler := map[string]int{}, ""
	for i := range len(run) - 1 {
		gaps[i] = s[run[i].End:run[i+1].Start]
		if counts[gaps[i]]++; counts[gaps[i]] > counts[filler] {
			filler = gaps[i]
		}
	}
	if 5*counts[filler] < 2*(len(run)-1) {
		clear(gaps)
		return gaps, false
	}
	for i, gap := range gaps {
		var kept []rune
		for gap = strings.TrimPrefix(gap, filler); gap != ""; {
			r, size := utf8.DecodeRuneInString(gap)
			kept, gap = append(kept, r), strings.TrimPrefix(gap[size:], filler)
			worded = worded || unicode.IsSpace(r) && r != '\n'
		}
		gaps[i] = string(kept)
	}
	return gaps, worded
}
