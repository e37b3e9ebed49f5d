package pii

import "weir/internal/detect"

// wakingMarks are those at which scan.mark reads a value.
const wakingMarks = "@, +, (, [, :, -"

// skipIdle returns the first token from i on that needs a step, or the number of tokens. Most of a text passes here
// and nowhere else. It may stop too often, and must stop wherever a step could find a value, touch a cue or go past
// more than one token.
func (s *scan) skipIdle(i int) int {
	if s.cue.senses != nil {
		return i
	}
	for tokens := s.tokens; i < len(tokens); i++ {
		t, next := &tokens[i], s.at(i+1)
		if s.waking.Admits(t.Hash, next.Hash) || t.Kind == detect.Number {
			break
		}
		if t.Kind == detect.Han && next.Kind == detect.Word { // a plate, or 一 two 三
			break
		}
		if t.Kind == detect.Word && (next.Kind == detect.Number || (next.Flags|s.at(i+2).Flags)&detect.SpaceBefore == 0 ||
			t.Length >= longWord || t.Is(detect.InnerCapital) || s.mayBeStrippedEmail(t)) {
			break
		}
	}
	return i
}

// indexWaking adds what wakes a scan besides the phrases.
func (l *lexicon) indexWaking() {
	wake := func(_ string, tokens []detect.Token) { l.waking.Add(tokens) }
	eachSpelling(wakingMarks, wake)
	for _, first := range chineseDigits + "十" { // a date, or a number that is read out
		for _, second := range chineseDigits + "十年月" {
			l.waking.Add([]detect.Token{{Hash: detect.Hash(string(first))}, {Hash: detect.Hash(string(second))}})
		}
	}
}

// wakes reports whether a phrase does anything when there is no cue.
func (s *sense) wakes(phrase []detect.Token) bool {
	return len(phrase) > 1 || s.role <= protects || s.role >= identifies
}
