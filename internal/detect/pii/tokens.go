package pii

import "weir/internal/detect"

// edge stands for the tokens beyond either end of a text.
var edge = detect.Token{Kind: detect.Punct, Flags: detect.SpaceBefore | detect.LineBefore}

func (s *scan) at(i int) *detect.Token {
	if uint(i) < uint(len(s.tokens)) {
		return &s.tokens[i]
	}
	return &edge
}

func (s *scan) start(i int) int { return int(s.tokens[i].Start) }

func (s *scan) end(i int) int { return int(s.tokens[i].End) }

func (s *scan) slice(from, to int) string { return s.text[s.start(from):s.end(to-1)] }

// tokenAt returns the first token from i on that starts at or after a byte offset.
func (s *scan) tokenAt(i, offset int) int {
	for i < len(s.tokens) && s.start(i) < offset {
		i++
	}
	return i
}

// glued reports whether token i touches the one before it.
func (s *scan) glued(i int) bool { return !s.at(i).Is(detect.SpaceBefore) }

// alnum reports whether token i is a word or a number.
func (s *scan) alnum(i int) bool { return s.at(i).Kind <= detect.Number }

// continuesWord reports whether token i touches a word or a number before it.
func (s *scan) continuesWord(i int) bool { return s.glued(i) && s.alnum(i-1) }

func (s *scan) isMark(i int, marks string) bool {
	t := s.at(i)
	return t.Kind == detect.Punct && oneOf(t.First, marks)
}

// joins reports whether token i is one of the marks and touches a word or a number after it, and anything before.
func (s *scan) joins(i int, marks string) bool {
	return s.glued(i) && s.isMark(i, marks) && s.glued(i+1) && s.alnum(i+1)
}

// integer returns the value of a short number token.
func (s *scan) integer(i int) (n int) {
	for _, r := range s.slice(i, i+1) {
		if r = detect.Fold(r); r >= '0' && r <= '9' {
			n = 10*n + int(r-'0')
		}
	}
	return n
}

func (s *scan) smallNumber(i int) bool { return s.at(i).Kind == detect.Number && s.at(i).Length <= 2 }

func (s *scan) hasRole(i int, r role) bool {
	_, senses := s.phrases.Longest(s.tokens, i)
	return senses != nil && senses[0].role == r
}

// isKey reports whether what ends before token i is followed by ":" or "=", after any closing quote or emphasis.
func (s *scan) isKey(i int) bool {
	for limit := i + 2; i < limit && s.isMark(i, quotes+`*\`); {
		i++
	}
	return s.isMark(i, ":=")
}

// endsClause reports whether a clause ends before token i.
func (s *scan) endsClause(i int) bool {
	return s.at(i).Is(detect.LineBefore) || s.isMark(i, ",.;!。、)}~") || closers.has(s.at(i).Hash)
}

var closers = wordsOf(`and but thanks thank thx please pls btw here 谢`)
