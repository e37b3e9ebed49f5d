package pii

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// Names, addresses and biometrics have no shape to check. Here they are found by their key alone.

func isNameField(value string) bool {
	const longest, mostWords, longestChinese = 80, 6, 12
	if len(value) > longest || isBlank(value) || isTemplate(value) || strings.Count(value, " ") >= mostWords {
		return false
	}
	if strings.ContainsFunc(value, isHan) && utf8.RuneCountInString(value) > longestChinese {
		return false
	}
	return strings.ContainsFunc(value, unicode.IsLetter) && !strings.ContainsAny(value, digits+"@/_:=")
}

// isStreetField judges the value of a key that can only mean a line of an address.
func isStreetField(value string) bool {
	const longest = 300
	return len(value) <= longest && !isBlank(value) && !isTemplate(value) && strings.ContainsFunc(value, isAlphanumeric) &&
		!strings.Contains(value, "@") && !strings.Contains(value, "://")
}

// isAddressField judges the value of "address", which may as well be a city, a host or a place in memory.
func isAddressField(value string) bool {
	if !isStreetField(value) {
		return false
	}
	if strings.ContainsFunc(value, isHan) {
		return strings.ContainsAny(value, "路街巷弄号號室楼栋村道苑园厦")
	}
	return strings.Contains(value, " ") && digitChars.count(value) > 0 && letterChars.count(value) >= 3
}

// isBiometricField accepts an encoded template, a list of numbers, or one number of such a list.
func isBiometricField(value string) bool {
	const shortest = 12
	sample := head(value, judged)
	numeric := strings.Trim(sample, digits+"-+.eE,[] ") == "" && digitChars.count(sample) > 0
	return numeric || len(value) >= shortest && !strings.Contains(sample, " ") && !strings.ContainsFunc(sample, isHan) && !isTemplate(sample)
}

// fieldAt reports whether the value of a key in prose starts at token i, and returns it if it is quoted.
func (s *scan) fieldAt(i int) (quoted chunk, ok bool) {
	switch {
	case !s.cue.tight || !s.cue.assigned || i == 0:
		return chunk{}, false
	case s.isMark(i, quotes):
		quoted = s.quotedAt(i)
		return quoted, quoted.quoted
	}
	variable := s.isMark(i-1, "=") && !s.glued(i)
	return chunk{}, s.isMark(i-1, ":=*") && s.at(i).Kind != detect.Punct && !variable && !s.at(i).Is(detect.LineBefore)
}

func spanIf(ok bool, c chunk) (start, end int) {
	if !ok || c.text == "" {
		return 0, 0
	}
	return c.start, c.start + len(c.text)
}

func readName(s *scan, i int) (start, end int) {
	c, ok := s.fieldAt(i)
	if !ok || c.quoted {
		return spanIf(ok && isNameField(c.text), c)
	}
	next := s.name(i, s.tokens[i].Is(detect.Capital))
	code := s.joins(next, "._[") || s.glued(next) && (s.isMark(next, "([@") || s.at(next).Kind == detect.Number && s.alnum(i))
	if next == i || code || isBlank(s.slice(i, next)) {
		return 0, 0
	}
	return s.start(i), s.end(next - 1)
}

// notInNames are characters of refusals, questions and small talk, which are all but unknown in names.
const notInNames = "不没什么吗呢吧啊呀哦嗯你您我他她这那哪谁的了是要想请等谢就说问干啥为退查改换买订客服密份稍算"

// name returns the token after the name that starts at token i, or i.
func (s *scan) name(i int, capitalised bool) int {
	const mostWords, mostCharacters = 4, 4
	end := i
	if s.at(i).Kind == detect.Han {
		for end <= i+mostCharacters && s.at(end).Kind == detect.Han && (end == i || s.glued(end) && !s.isCue(end)) && !oneOf(s.at(end).First, notInNames) {
			end++
		}
		if end > i && s.isMark(end, "·") && s.at(end+1).Kind == detect.Han && !s.isMark(i-1, "·") { // 约翰·多伊
			return max(end, s.name(end+1, false))
		}
		if end > i+mostCharacters || s.glued(end) && s.at(end).Kind == detect.Han && !s.isCue(end) && !oneOf(s.at(end).First, "就谢吧啊呀哦") {
			return i
		}
		return end
	}
	for words := 0; words < mostWords && s.at(end).Kind == detect.Word; words++ {
		t := s.at(end)
		if commonWords.has(t.Hash) && !s.joins(end+1, "-") || s.isKey(end+1) || words > 0 && (t.Is(detect.LineBefore) || capitalised && !t.Is(detect.Capital)) {
			break
		}
		for end++; end < i+longestPart && s.joins(end, "-'") && s.at(end+1).Kind == detect.Word; {
			end += 2
		}
		if s.at(end-1).Length == 1 && s.isMark(end, ".") && s.at(end+1).Is(detect.Capital) { // an initial
			end++
		}
	}
	return end
}

// isCue reports whether a naming or protecting phrase starts at token i.
func (s *scan) isCue(i int) bool { return s.hasRole(i, names) || s.hasRole(i, protects) }

func readStreet(s *scan, i int) (start, end int) { return s.addressField(i, isStreetField) }

func readAddress(s *scan, i int) (start, end int) { return s.addressField(i, isAddressField) }

func (s *scan) addressField(i int, accepts func(string) bool) (start, end int) {
	c, ok := s.fieldAt(i)
	if ok && !c.quoted {
		c = s.addressAt(i)
		ok = c.text != "" && !identifierChars.all(c.text) && !commonWords.has(s.at(i).Hash)
	}
	return spanIf(ok && accepts(c.text), c)
}

// addressAt returns the text from token i to the end of the line, the sentence or the field.
func (s *scan) addressAt(i int) chunk {
	const longest, phoneDigits = 48, 7
	end, numbered := i, false
	for at := i; at < min(len(s.tokens), i+longest); at++ {
		t := s.at(at)
		chinese := s.at(at-1).Kind == detect.Han
		if at > i && (t.Is(detect.LineBefore) || t.Kind == detect.Number && t.Length >= phoneDigits ||
			s.isMark(at, `;!?。|"(){}[&\`) || s.isMark(at, ".") && !s.glued(at+1) && s.at(at-1).Length > 3 ||
			s.isMark(at, ",") && (chinese || s.at(at+1).Kind == detect.Han || commonWords.has(s.at(at+1).Hash)) ||
			t.Kind == detect.Han && numbered && !s.glued(at) && (chinese || !oneOf(t.First, "号室楼栋幢单层弄座")) ||
			closers.has(t.Hash) || s.startsField(at)) {
			break
		}
		if numbered = numbered || t.Kind == detect.Number; t.Kind != detect.Punct {
			end = at + 1
		}
	}
	if end == i {
		return chunk{}
	}
	return chunk{text: s.slice(i, end), start: s.start(i)}
}

// startsField reports whether the key of another field starts at token i.
func (s *scan) startsField(i int) bool {
	end, senses := s.phrases.Longest(s.tokens, i)
	if senses == nil || senses[0].role > protects {
		return s.at(i).Kind == detect.Word && s.isKey(i+1)
	}
	return s.isKey(end) || s.hasRole(end, numbers) || senses[0].role == names && s.at(end).Kind == detect.Number && s.at(end).Length > 4
}

var vectorChars = charsetOf(digits + "-+.eE,[ \n")

func readBiometric(s *scan, i int) (start, end int) {
	const shortest, longestOpening = 12, 64 // the brackets and indents before the first digit
	if !s.cue.tight || !s.cue.assigned {
		return 0, 0
	}
	if start = s.start(i); s.text[start] == '[' {
		if opening := head(s.text[start:], longestOpening); digitChars.count(opening[:vectorChars.prefix(opening)]) > 0 {
			end = start + vectorChars.prefix(s.text[start:])
			return start, end + strings.Count(head(s.text[end:], 1), "]")
		}
	}
	if c := s.chunkAt(i); len(c.text) >= shortest && isBiometricField(c.text) && !s.isCode(c, i) {
		return s.finishChunk(c)
	}
	return 0, 0
}
