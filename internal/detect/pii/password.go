package pii

import (
	"strings"

	"weir/internal/detect"
)

// readPassword reads a password after its cue. One with a digit or a symbol is taken on sight; a plain word only
// where the sentence leaves no other reading.
func readPassword(s *scan, i int) (start, end int) {
	const shortest = 3
	if previous := s.at(i - 1).Hash; !s.cue.tight && !s.cue.linked && previous != to || placeWords.has(previous) {
		return 0, 0
	}
	if next := s.numeralsFrom(i); next-i > shortest && s.cue.direct() {
		return s.start(i), s.end(next - 1)
	}
	c := s.chunkAt(i)
	if c.text == "" || s.isCode(c, i) {
		return 0, 0
	}
	next := s.tokenAt(i, c.start+len(c.text))
	numerals := digitChars.count(c.text)
	symbols := strings.ContainsAny(c.text, "!@#$%^&*_+=~") && alnumChars.count(c.text) > 0
	trusted := s.cue.direct() && (s.cue.linked || s.cue.standing)
	switch {
	case c.quoted:
		if trusted && !isCommon(c.text) || numerals > 0 {
			return s.finishChunk(c)
		}
	case numerals > 0:
		if s.isFiller(i) && s.smallNumber(i) || units.has(s.at(next).Hash) || s.at(i).Kind == detect.Number && units.has(s.at(next-1).Hash) {
			break
		}
		return s.numberedPassword(c, i, next, symbols)
	case !s.cue.direct() || len(c.text) <= shortest && s.at(next).Kind != detect.Number:
	case symbols && (!isPredicate(strings.TrimRight(c.text, "!")) && (trusted || !strings.HasSuffix(c.text, "!") && !s.isMark(i-1, ","))):
		return s.finishChunk(c)
	case symbols || !trusted || !s.alnum(i) || isPredicate(s.slice(i, i+1)) || s.isFiller(i):
	case s.at(next).Kind == detect.Number && !s.at(next).Is(detect.LineBefore) && !units.has(s.at(next+1).Hash):
		return c.start, s.end(s.spacedOut(next) - 1)
	case s.endsClause(next) || s.at(next).Kind == detect.Han || s.at(i).Is(detect.InnerCapital) || s.isMark(i-1, "=") || s.isKey(next+1):
		return s.finishChunk(c)
	}
	return 0, 0
}

// numberedPassword takes the chunk in tokens i to next, which has a digit, if it is long enough for the cue.
func (s *scan) numberedPassword(c chunk, i, next int, symbols bool) (start, end int) {
	var shortest int
	switch {
	case s.cue.direct():
		shortest = 3
	case s.cue.strength == strong:
		shortest = 6
	case s.cue.tight && symbols:
		shortest = 8
	default:
		return 0, 0
	}
	if start, end = s.finishChunk(c); s.cue.direct() && next == i+1 {
		end = s.end(s.spacedOut(i) - 1)
	}
	if end-start < shortest {
		return 0, 0
	}
	return start, end
}

var (
	to = detect.Hash("to")
	// placeWords lead to where or when a password is used: "my password on Windows10".
	placeWords = wordsOf("on in of and or 在 于 和")
)

// numeralsFrom returns the token after the digits that are written in Chinese from token i on.
func (s *scan) numeralsFrom(i int) int {
	for numeral(s.at(i).First) != 0 {
		i++
	}
	return i
}

// spacedOut returns the end of a password whose letters and digits a transcript has split: "6 h 9 kjk 5".
func (s *scan) spacedOut(i int) int {
	const longest = 12
	end := i + 1
	for ; end < i+longest && !s.at(end).Is(detect.LineBefore); end++ {
		t := s.at(end)
		letters := t.Kind == detect.Word && (t.Length <= 3 || end == len(s.tokens)-1 && !closers.has(t.Hash)) && !commonWords.has(t.Hash) && !s.isFiller(end)
		numerals := t.Kind == detect.Number && t.Length <= 6 && s.at(end+1).Kind != detect.Han && !units.has(s.at(end+1).Hash)
		if !letters && !numerals {
			break
		}
	}
	return end
}

// isPredicate reports whether a word says something about a password: "wrong", "expired", "unchangeable".
func isPredicate(word string) bool {
	for _, suffix := range [...]string{"ed", "ing", "able", "ible", "ally", "tely", "ntly"} {
		if len(word) > 5 && strings.HasSuffix(word, suffix) && letterChars.all(word) {
			return true
		}
	}
	return isCommon(word)
}

// passwordBefore reads "hunter2 is my password" and "hunter2 as password", given the token where the cue starts.
func (s *scan) passwordBefore(cueStart int) {
	i := cueStart - 1
	for i > cueStart-4 && i >= 0 && s.hasRole(i, fills) {
		i--
	}
	if i < 1 || !s.hasRole(i, links) && s.at(i).Hash != as {
		return
	}
	from := i - 1
	for from > i-longestPart && s.glued(from) && s.at(from-1).Kind != detect.Han && !s.isMark(from-1, ",:。") {
		from--
	}
	if text := s.slice(from, i); len(text) >= 4 && digitChars.count(text) > 0 && !strings.ContainsFunc(text, isHan) {
		s.emitTokens(s.byName["password"], scoreCued, s.cue.phrase(), from, i)
	}
}

var as = detect.Hash("as")

func isPasswordField(value string) bool {
	return !isTemplate(value) && !isBlank(value)
}

var blanks = wordsOf(`true false null none nil undefined unknown string str n/a na - yes no required optional 无 未知 空`)

// isBlank reports whether a field holds a word for "nothing here", or the name of a type.
func isBlank(value string) bool { return len(value) <= 12 && blanks.has(detect.Hash(value)) }
