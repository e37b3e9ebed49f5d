package pii

import (
	"bytes"
	"unicode/utf8"

	"weir/internal/detect"
)

// longestValue is the length of the longest IBAN.
const longestValue = 34

// A value is a number or a code as it was typed: "+44 20 7613 9800", "GB82 WEST 1234", "幺三九". Spaces both split
// a value and separate two, so reading one notes every stop at which it could end, and each is weighed in turn.
type value struct {
	// chars holds its digits and capital letters, and layout the same with 9 for a digit, A for a letter, and
	// its separators: "(999) 999-9999".
	chars, layout []byte
	stop
	stops []stop
	// first and last say that no other number comes directly before, or after.
	first, last bool
	// data says that it is the value of a key that means nothing to us, where a bare number is most likely an ID.
	data bool
}

// A stop is a place where a value could end.
type stop struct {
	next                int // the token after it
	length, layoutBytes int
	groups, letters     int
	marks               uint32 // the markBit of each separator
	lower               bool   // a letter was typed in lower case
}

// cut makes the value end at one of its stops.
func (v *value) cut(s *scan, at stop) {
	v.stop, v.chars, v.layout = at, v.chars[:at.length], v.layout[:at.layoutBytes]
	v.last = s.at(at.next).Kind != detect.Number || s.at(at.next).Is(detect.LineBefore)
}

// markBit differs for each of the characters that separate: " ()+-./:".
func markBit(c byte) uint32 { return 1 << (c % 32) }

func (v *value) addMark(c byte) {
	v.layout = append(v.layout, c)
	v.marks |= markBit(c)
}

func (v *value) has(marks string) bool {
	var bits uint32
	for i := range len(marks) {
		bits |= markBit(marks[i])
	}
	return v.marks&bits != 0
}

func (v *value) startsWith(prefix string) bool { return bytes.HasPrefix(v.chars, []byte(prefix)) }

func (v *value) laidOut(layouts ...string) bool {
	for _, layout := range layouts {
		if string(v.layout) == layout {
			return true
		}
	}
	return false
}

// whole reports whether the value is all of a run of numbers, so that odd spacing is no reason to doubt it.
func (v *value) whole() bool { return v.first && v.last }

// startsCode reports whether the word at i may open a code such as E12345678, "AB 12 34 56 C" or AA-BB-CC.
func (s *scan) startsCode(i int) bool {
	t := &s.tokens[i]
	switch {
	case t.Length > 9 || s.continuesWord(i):
		return false
	case s.at(i+1).Kind == detect.Number:
		return s.glued(i+1) || t.Length <= 4 && !t.Is(detect.Lower) && !s.isFiller(i) ||
			s.cue.direct() && t.Length <= 2 && !s.isFiller(i)
	}
	return s.joins(i+1, "-:") && (t.Length == 2 || s.at(i+2).Kind == detect.Number || t.Length <= 3 && s.cue.namesType(typePlate))
}

func (s *scan) isFiller(i int) bool {
	_, senses := s.phrases.Longest(s.tokens, i)
	return senses != nil
}

// spoken weighs a number that is read out digit by digit. Three in a row tell it from "one of" and 一下.
func (s *scan) spoken(i int) int {
	if spokenDigit(s.at(i-1)) != 0 || spokenDigit(s.at(i+1)) == 0 || spokenDigit(s.at(i+2)) == 0 {
		return 0
	}
	return s.weigh(i)
}

// readValue reads as far as a value that starts at token i could go, or only that token.
func (s *scan) readValue(i int, oneToken bool) *value {
	v := &s.value
	v.chars, v.layout, v.stops = v.chars[:0], v.layout[:0], v.stops[:0]
	v.stop = stop{groups: 1}
	v.first = s.at(i-1).Kind != detect.Number || s.at(i).Is(detect.LineBefore)
	v.data = s.keyed && len(s.tokens) == 1 || s.isMark(i-1, "=[#") || s.isMark(i-1, quotes+":") && s.isMark(i-2, quotes+":,[")
	for limit := i + 2; i < limit && s.isMark(i, "+("); i++ {
		v.addMark(byte(s.tokens[i].First))
	}
	aloud := spokenDigit(s.at(i)) != 0
	for group := 0; v.add(s, i, aloud); {
		i++
		next, separator := s.separator(i, len(v.chars)-group, aloud)
		if (next == 0 || separator == " " || s.mayEndAt(i)) && !s.isFraction(i) {
			v.next, v.length, v.layoutBytes = i, len(v.chars), len(v.layout)
			v.stops = append(v.stops, v.stop)
		}
		if next == 0 || oneToken {
			break
		}
		if separator != "" {
			for at := range len(separator) {
				v.addMark(separator[at])
			}
			v.groups, group = v.groups+1, len(v.chars)
		}
		i = next
	}
	s.readUntil = i
	return v
}

// add appends the characters of token i, if it can be part of a value.
func (v *value) add(s *scan, i int, aloud bool) bool {
	t := s.at(i)
	if len(v.chars)+int(t.Length) > longestValue {
		return false
	}
	if aloud {
		if digit := spokenDigit(t); digit != 0 {
			v.chars, v.layout = append(v.chars, digit), append(v.layout, '9')
			return true
		}
	}
	if t.Kind > detect.Number || t.First >= utf8.RuneSelf {
		return false
	}
	for _, r := range s.text[t.Start:t.End] {
		if r >= utf8.RuneSelf {
			r = detect.Fold(r)
		}
		switch {
		case r >= utf8.RuneSelf:
		case digitChars[r]:
			v.chars = append(v.chars, byte(r))
			v.layout = append(v.layout, '9')
		case letterChars[r]:
			v.chars = append(v.chars, byte(r)&^0x20)
			v.layout = append(v.layout, 'A')
			v.letters++
			v.lower = v.lower || r >= 'a'
		}
	}
	return true
}

// separator returns the token at which a value goes on after token i-1, or zero, and what stands in between.
func (s *scan) separator(i, group int, aloud bool) (next int, separator string) {
	t := s.at(i)
	switch {
	case t.Is(detect.LineBefore):
	case t.Kind == detect.Punct:
		return s.afterMark(i, group)
	case aloud && spokenDigit(t) != 0, t.Kind != detect.Han && !t.Is(detect.SpaceBefore):
		return i, ""
	case t.Kind == detect.Number, t.Kind == detect.Word && s.continuesCode(i):
		return i, " "
	}
	return 0, ""
}

// afterMark is separator for the mark at token i.
func (s *scan) afterMark(i, group int) (next int, separator string) {
	t, after, v := &s.tokens[i], s.at(i+1), &s.value
	joined := (t.Flags|after.Flags)&detect.SpaceBefore == 0 && after.Kind <= detect.Number
	switch mark := t.First; {
	case joined && mark == '-':
		return i + 1, "-"
	case joined && mark == '.' && (after.Kind == detect.Number || v.letters > 0 && after.Length <= 4):
		return i + 1, "."
	case joined && mark == '/' && after.Length <= 4 && (group <= 2 || len(v.chars) == 4):
		return i + 1, "/" // a date; between longer numbers a slash means "or"
	case joined && mark == ':' && after.Length <= 2 && group <= 2:
		return i + 1, ":"
	case mark == ')' && v.has("("):
		if s.isMark(i+1, "-") {
			i++
		}
		if s.at(i+1).Kind == detect.Number {
			return i + 1, ") "
		}
	case after.Kind != detect.Number || after.Is(detect.LineBefore):
	case mark == '(' && len(v.chars) <= 4 && s.isMark(i+2, ")"):
		return i + 1, " ("
	case mark == '-' || mark == '—':
		return i + 1, " "
	}
	return 0, ""
}

// continuesCode reports whether the word at i, after a space, may belong to the value before it.
func (s *scan) continuesCode(i int) bool {
	t, v := &s.tokens[i], &s.value
	switch {
	case t.Length > 4:
		return false
	case bytes.HasPrefix(v.layout, []byte("AA99")): // an IBAN, in any case
		return true
	case len(v.chars) == 17:
		return t.First == 'x' && t.Length == 1 // the check character of a Chinese ID
	}
	return (v.letters > 0 || s.cue.namesType(typePlate)) && (!t.Is(detect.Lower) || s.glued(i+1) && s.alnum(i+1)) || t.Length == 1 && !t.Is(detect.Lower) && t.First != 'i'
}

// mayEndAt reports whether a value may end before token i, though the two touch.
func (s *scan) mayEndAt(i int) bool {
	const standsAlone = 11 // digits; no group inside a UUID or an ordinary code is this long
	t, previous := &s.tokens[i], &s.tokens[i-1]
	if t.Kind == detect.Word && s.at(i+1).Kind == detect.Number && extensionWords.has(t.Hash) {
		return true
	}
	return previous.Kind == detect.Number && previous.Length >= standsAlone &&
		(t.Kind != detect.Word || !s.glued(i+1) || !s.alnum(i+1)) // not inside a hash
}

// isFraction reports whether token i is the decimal point, or a thousands comma, of the number before it.
func (s *scan) isFraction(i int) bool {
	if s.at(i).Kind != detect.Punct || s.at(i-1).Kind != detect.Number || s.at(i+1).Kind != detect.Number {
		return false
	}
	return s.joins(i, ".") || s.joins(i, ",") && s.at(i-1).Length <= 3 && s.at(i+1).Length == 3 && s.value.groups == 1
}

var extensionWords = wordsOf("x ext extension 转")

// extension returns the token after the extension that follows a phone number at i, or i.
func (s *scan) extension(i int) int {
	at := i
	if s.isMark(at, ",") {
		at++
	}
	if s.at(at).First == '分' && s.at(at+1).First == '机' {
		at++
	} else if !extensionWords.has(s.at(at).Hash) {
		return i
	}
	if at++; s.isMark(at, ".:") {
		at++
	}
	if t := s.at(at); t.Kind == detect.Number && t.Length <= 6 && int(t.Length)+int(s.at(at-1).Length) > 2 {
		return at + 1
	}
	return i
}
