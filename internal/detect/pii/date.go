package pii

import (
	"weir/internal/detect"
)

var (
	monthNames = wordsOf(`january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec`)
	// dateOpeners may follow the first number of a date.
	dateOpeners = wordsOf(`st nd rd th . - / 年 月`)
	dateJoints  = wordsOf(`st nd rd th of , . - /`)
)

// A date is which parts of one were read, and the token after them.
type date struct {
	year, month, day bool
	next             int
}

func (s *scan) dateAt(i int) date {
	d := s.numericDate(i)
	if d.next == 0 {
		d = s.chineseDate(i)
	}
	if d.next == 0 {
		d = s.writtenDate(i)
	}
	return d
}

func (s *scan) isYear(i int) bool {
	t := s.at(i)
	return t.Kind == detect.Number && t.Length == 4 && s.integer(i) >= 1900 && s.integer(i) < 2050
}

// numericDate reads 1990-04-05, 5/4/90, "05 04 1990", 19900405 and 04/05.
func (s *scan) numericDate(i int) date {
	if t := s.at(i); t.Kind != detect.Number {
		return date{}
	} else if t.Length == 8 || t.Length == 6 {
		n := s.integer(i)
		yearFirst := isDay(n/100%100, n%100) && (t.Length == 6 || n/1e6 == 19 || n/1e6 == 20)
		if n /= 100; t.Length == 8 {
			n /= 100
		}
		if yearFirst || isDay(n/100, n%100) || isDay(n%100, n/100) {
			return date{true, true, true, i + 1}
		}
	}
	parts := [3]int{i, -1, -1}
	for n := 1; n < 3 && parts[n-1] >= 0; n++ {
		at := parts[n-1] + 1
		if s.isMark(at, "-/.") {
			at++
		}
		if s.at(at).Kind == detect.Number && s.at(at).Length <= 4 {
			parts[n] = at
		}
	}
	dayAndMonth := func(a, b int) bool {
		return s.smallNumber(a) && s.smallNumber(b) && (isDay(s.integer(a), s.integer(b)) || isDay(s.integer(b), s.integer(a)))
	}
	switch a, b, c := parts[0], parts[1], parts[2]; {
	case (s.isYear(a) || s.smallNumber(a)) && dayAndMonth(b, c), dayAndMonth(a, b) && (s.isYear(c) || s.smallNumber(c)):
		return date{true, true, true, c + 1}
	case s.isYear(a) && s.smallNumber(b) && b == a+2:
		return date{year: true, month: true, next: b + 1}
	case dayAndMonth(a, b) && b == a+2:
		return date{month: true, day: true, next: b + 1}
	}
	return date{}
}

// chineseDate reads 1990年4月5日, 90年4月 and 四月五号.
func (s *scan) chineseDate(i int) (d date) {
	part := func(marks string) bool {
		at := max(i, d.next)
		from := at
		for at < from+4 && (numeral(s.at(at).First) != 0 || oneOf(s.at(at).First, "十廿初正腊")) {
			at++
		}
		if at == from && s.at(at).Kind == detect.Number && s.at(at).Length <= 4 {
			at++
		}
		if at == from || !oneOf(s.at(at).First, marks) {
			return false
		}
		d.next = at + 1
		return true
	}
	d.year = (s.at(i).Length != 4 || s.isYear(i)) && part("年")
	d.month = part("月")
	if d.day = d.month && part("日号"); d.month && !d.day && s.smallNumber(d.next) {
		d.day, d.next = true, d.next+1
	}
	for end := d.next + 3; d.month && !d.day && end > d.next; end-- { // 四月十六, 腊月初八
		if s.chineseDay(d.next, end) {
			d.day, d.next = true, end
		}
	}
	return d
}

// chineseDay reports whether tokens from to end are a day in numerals. One numeral alone may start any word.
func (s *scan) chineseDay(from, end int) bool {
	for at := from; at < end; at++ {
		if numeral(s.at(at).First) == 0 && !oneOf(s.at(at).First, "十廿初") {
			return false
		}
	}
	return end-from > 1 || s.at(end).Kind != detect.Han || oneOf(s.at(end).First, "生出")
}

// writtenDate reads "April 5th, 1990", "5 of April 1990", "05-Apr-90" and a year alone.
func (s *scan) writtenDate(i int) (d date) {
	const longest = 9
	for at := i; at < i+longest && (at == i || !s.at(at).Is(detect.LineBefore)); at++ {
		switch t := s.at(at); {
		case !d.month && monthNames.has(t.Hash):
			d.month = true
		case !d.year && s.isYear(at), !d.year && d.month && d.day && s.smallNumber(at) && s.glued(at):
			d.year = true
		case !d.day && s.smallNumber(at) && isDay(1, s.integer(at)) && (d.month || !d.year):
			d.day = true
		case at > i && dateJoints.has(t.Hash):
			if t.Length == 2 && s.glued(at) {
				d.next = at + 1
			}
			continue
		default:
			return d
		}
		d.next = at + 1
	}
	return d
}
