package pii

import (
	"cmp"
	"strings"

	"weir/internal/detect"
)

var (
	settingJoints = wordsOf(`, : " ' 「 是 了`)
	// products open the names that are made like a password, and come up when signing in fails.
	products = wordsOf(`iphone ipad ios ipados macos android windows win chrome firefox safari edge pixel galaxy mate
		office oauth sha base utf python java http tls wpa error err v`)
)

// loosePassword reads a password that no cue leads to, in talk about signing in. Letters, digits and a symbol mark
// one anywhere in such talk; without the symbol it must follow words such as "changed it to".
func (s *scan) loosePassword(i int) int {
	const shortest, longest, window, symbols = 6, 32, 24, "!@#$%^&*"
	if s.glued(i) && i > 0 && s.at(i-1).Kind != detect.Han && !s.isMark(i-1, `,:/("'「`) || s.cue.is(protects) && s.cue.tight {
		return 0
	}
	numbered := false
	for at := i; !numbered && at < i+longestPart && (at == i || s.glued(at)) && s.at(at).Kind != detect.Han; at++ {
		numbered = s.at(at).Kind == detect.Number
	}
	if !numbered {
		return 0
	}
	start := s.start(i)
	text := s.unspaced(start, longest+1)
	if len(text) < shortest || len(text) > longest || letterChars.count(text) < 2 || digitChars.count(text) == 0 ||
		strings.ContainsAny(text, `./\:=,'()[]{}<>`) || products.has(s.tokens[i].Hash) {
		return 0
	}
	next := s.tokenAt(i, start+len(text))
	lower := strings.ContainsFunc(text, func(r rune) bool { return r >= 'a' && r <= 'z' })
	marked := strings.ContainsAny(strings.TrimSuffix(text, "!"), symbols) && (lower || strings.ContainsAny(text, "!@$*"))
	if !marked && (!lower || s.hasRole(i, protects)) || marked && s.isCue(i) && s.isMark(i+1, "#") {
		return 0
	}
	pair := s.isMark(i-1, "/") && len(s.out) > 0 && i > 1 && s.out[len(s.out)-1].Type == typeEmail && s.out[len(s.out)-1].End == s.end(i-2)
	if !pair && s.isMark(i-1, "/") && s.glued(i) && (!marked || s.joins(i-3, "/.")) { // part of a path
		return 0
	}
	if !marked && !s.setting.leadsTo(s, i, settingJoints) {
		return 0
	}
	because := ""
	if !pair || !marked {
		if because = cmp.Or(s.signingIn.within(s, i-window, i), s.signingIn.within(s, next, next+window)); because == "" {
			return 0
		}
	}
	s.cue = cue{}
	return s.emitTokens(s.byName["password"], scorePlausible, because, i, next)
}

var (
	into      = detect.Hash("into")
	transfers = wordsOf("to into")
)

// paidInto returns the word which says that money moves to the value at token i, or "": "pay him £975 into 61840273".
func (s *scan) paidInto(i int) string {
	const window = 9
	previous := s.at(i - 1).Hash
	if !transfers.has(previous) {
		return ""
	}
	word := s.paying.within(s, i-window, i)
	if word == "" && previous == into && s.at(i).Length == 8 {
		return "into"
	}
	return word
}
