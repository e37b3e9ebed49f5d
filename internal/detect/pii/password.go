package pii

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// A chunk is free text after a cue: what is between quotes, or else what comes before the next space.
type chunk struct {
	text   string
	start  int
	quoted bool
}

// chunkAt returns the chunk that starts at token i, if one can. Of a long one it returns the head: see finishChunk.
func (s *scan) chunkAt(i int) chunk {
	t := &s.tokens[i]
	switch {
	case t.Kind == detect.Han, s.isMark(i, ":=,;>。、"), s.isMark(i, "-—*") && !s.glued(i+1):
		return chunk{}
	case s.glued(i) && s.at(i-1).Kind != detect.Han && !s.isMark(i-1, ":=,>】"): // still part of the key
		return chunk{}
	case s.isMark(i, quotes+"「"):
		return s.quotedAt(i)
	}
	start := int(t.Start)
	return chunk{text: unspaced(head(s.text[start:], judged)), start: start}
}

// quotedAt returns what is between the quote at token i and the next of its kind on the line.
func (s *scan) quotedAt(i int) chunk {
	closing := s.tokens[i].First
	if closing == '「' {
		closing = '」'
	}
	if s.isMark(i+1, ":=") && s.glued(i) && !s.isMark(i-1, ":=") { // it closes the key
		return chunk{}
	}
	for at := i + 1; !s.at(at).Is(detect.LineBefore); at++ {
		if s.at(at).First == closing && !s.isMark(at-1, `\`) && (closing != '\'' || !s.glued(at+1) || !s.alnum(at+1)) {
			return chunk{s.text[s.end(i):s.start(at)], s.end(i), true}
		}
		if at > i+judged {
			break
		}
	}
	return chunk{text: unspaced(head(s.text[s.end(i):], judged)), start: s.end(i)}
}

// finishChunk returns the span of an accepted chunk.
func (s *scan) finishChunk(c chunk) (start, end int) {
	if !c.quoted {
		c.text = unspaced(s.text[c.start:])
	}
	return c.start, c.start + len(c.text)
}

// unspaced returns the start of s up to a space, Chinese text, an escaped line break or the next parameter of a URL,
// without the punctuation of the sentence. "!" stays, since so many passwords end with it.
func unspaced(s string) string {
	end := 0
	for {
		end += alwaysInChunk.prefix(s[end:])
		r, size := utf8.DecodeRuneInString(s[end:])
		after := head(s[end+size:], 24)
		parameter := oneOf(r, "&;,") && strings.HasPrefix(after[keyChars.prefix(after):], "=")
		if unicode.IsSpace(r) || r == '"' || r >= utf8.RuneSelf && (isHan(r) || !isAlphanumeric(r)) || parameter ||
			r == '\\' && strings.HasPrefix(after, "n") || end == len(s) {
			return strings.TrimRight(s[:end], ".,;:?)}'`")
		}
		end += size
	}
}

var alwaysInChunk = charsetOf(digits + letters + "!#$%'()*+-./:<=>?@[]^_`{|}~")

// isTemplate reports whether s stands in for a secret: ${DB_PASSWORD}, <password>, ******, YOUR_API_KEY.
func isTemplate(s string) bool {
	if s == "" || strings.Trim(s, "*xX•.-_") == "" {
		return true
	}
	if (containsFold(s, "your") || containsFold(s, "redacted") || s[0] == '$' && identifierChars.all(s[1:])) && digitChars.count(s) == 0 {
		return true
	}
	for _, opener := range [...]string{"${", "$(", "{", "<", "%s", "%(", "#{"} {
		if strings.HasPrefix(s, opener) && (len(s) == 2 || strings.ContainsAny(s, "}>)") || identifierChars.all(s[len(opener):])) {
			return true
		}
	}
	return false
}

// isCode reports whether the chunk at token i is an expression, a variable or a link rather than a literal.
func (s *scan) isCode(c chunk, i int) bool {
	if isTemplate(c.text) {
		return true
	}
	if c.quoted {
		return false
	}
	name := c.text[:identifierChars.prefix(c.text)]
	rest := c.text[len(name):]
	switch {
	case strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, "->"):
		return true
	case strings.HasPrefix(s.text[c.start+len(c.text):], ":"): // the next key of a form with this field left empty
		return digitChars.count(name) == 0
	case rest != "" || digitChars.count(name) > 0:
		return false
	}
	spacedAssignment := s.isMark(i-1, "=") && !s.glued(i)
	argument := s.isMark(i-1, "=:") && (strings.EqualFold(name, "pwd") || strings.HasSuffix(name, "assword") || strings.HasSuffix(name, "_key"))
	return spacedAssignment || argument || strings.Contains(name, ".")
}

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

// readSecret reads a key or token of no known vendor. After a loose cue such as "key" it must look random.
func readSecret(s *scan, i int) (start, end int) {
	if !s.cue.tight && !s.cue.linked {
		return 0, 0
	}
	c := s.chunkAt(i)
	if len(c.text) < 6 || s.isCode(c, i) || strings.Contains(c.text, " ") {
		return 0, 0
	}
	numerals, alphabetic := digitChars.count(c.text), letterChars.count(c.text)
	mixed := numerals > 0 && alphabetic > 0
	var accepted bool
	if s.cue.senses[0].strength == strong && s.cue.tight {
		accepted = len(c.text) >= 8 && (numerals > 0 || s.cue.assigned && (c.quoted || s.isMark(i-1, "=") || len(c.text) >= 20)) ||
			mixed && s.cue.linked
	} else {
		accepted = mixed && len(c.text) >= 16 && !isUUID(c.text) && !strings.ContainsAny(c.text, ":@") && !isPath(c.text)
	}
	if !accepted {
		return 0, 0
	}
	return s.finishChunk(c)
}

func isUUID(s string) bool {
	return len(s) == 36 && strings.Count(s, "-") == 4 && hexChars.count(s) == 32
}

// isPath reports whether s is a file's name, as the "key" of an object store is.
func isPath(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	return dot >= 0 && len(s)-dot <= 8 || s[0] == '/'
}

// readHandle reads a WeChat ID: a letter, then 5 to 19 letters, digits, dashes and underscores.
func readHandle(s *scan, i int) (start, end int) {
	const shortest, longest = 6, 28 // the IDs that WeChat assigns, "wxid_…", are longer than those that people choose
	c := s.chunkAt(i)
	if !s.cue.tight || len(c.text) < shortest || len(c.text) > longest || !letterChars[c.text[0]] || !keyChars.all(c.text) {
		return 0, 0
	}
	if letterChars.all(c.text) && (s.cue.strength < strong || isPredicate(c.text) || s.isFiller(i)) {
		return 0, 0
	}
	return s.finishChunk(c)
}
