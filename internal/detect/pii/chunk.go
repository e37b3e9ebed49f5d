package pii

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// judged is how much of a key or a chunk is looked at before it is accepted and read to its end.
const judged = 160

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
	return chunk{text: s.unspaced(start, judged), start: start}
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
	for at, last := i+1, min(len(s.tokens)-1, i+1+judged); at <= last && !s.tokens[at].Is(detect.LineBefore); at++ {
		if s.tokens[at].First == closing && (closing != '\'' || !s.glued(at+1) || !s.alnum(at+1)) && !s.isMark(at-1, `\`) {
			return chunk{s.text[s.end(i):s.start(at)], s.end(i), true}
		}
	}
	return chunk{text: s.unspaced(s.end(i), judged), start: s.end(i)}
}

// finishChunk returns the span of an accepted chunk.
func (s *scan) finishChunk(c chunk) (start, end int) {
	if !c.quoted {
		c.text = s.unspaced(c.start, len(s.text))
	}
	return c.start, c.start + len(c.text)
}

// unspaced returns at most so many bytes of the unspaced run at an offset, without the punctuation of the sentence.
// "!" stays, since so many passwords end with it.
func (s *scan) unspaced(start, longest int) string {
	if start < s.unspacedFrom || start >= s.unspacedTo { // each token of a run may ask, and it is measured once
		s.unspacedFrom, s.unspacedTo = start, start+unspacedLength(s.text[start:])
	}
	return strings.TrimRight(head(s.text[start:s.unspacedTo], longest), ".,;:?)}'`")
}

// unspacedLength returns how far it is to a space, Chinese text, an escaped line break or the next parameter of a URL.
func unspacedLength(s string) int {
	end := 0
	for {
		end += alwaysInChunk.prefix(s[end:])
		r, size := utf8.DecodeRuneInString(s[end:])
		after := head(s[end+size:], 24)
		parameter := oneOf(r, "&;,") && strings.HasPrefix(after[keyChars.prefix(after):], "=")
		if unicode.IsSpace(r) || r == '"' || r >= utf8.RuneSelf && (isHan(r) || !isAlphanumeric(r)) || parameter ||
			r == '\\' && strings.HasPrefix(after, "n") || end == len(s) {
			return end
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
