package pii

import (
	"strings"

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

// readBirthDate reads a date after its cue. Part of a date is enough only directly after a strong cue, which keeps
// "born in 1962" in a biography and "my birthday dinner is on May 3".
func readBirthDate(s *scan, i int) (start, end int) {
	if s.continuesWord(i) && !s.cue.tight || s.joins(i-1, "-/.") && s.at(i-2).Kind == detect.Number {
		return 0, 0
	}
	d := s.dateAt(i)
	full := d.year && d.month && d.day && (s.cue.tight || s.cue.strength == strong || s.cue.distance <= reach/3)
	if full || s.cue.direct() && (d.year || d.month && d.day) {
		return s.start(i), s.end(d.next - 1)
	}
	return 0, 0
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

// uncuedBirthDate reads a date at token i that has its cue after it, or stands beside a name as in a form.
func (s *scan) uncuedBirthDate(i int) int {
	t := &s.tokens[i]
	if t.Kind == detect.Number && t.Length > 8 || i+1 == len(s.tokens) || s.cue.is(protects) && s.cue.tight ||
		s.joins(i-1, "-/.:") && s.at(i-2).Kind == detect.Number {
		return 0
	}
	if after := &s.tokens[i+1]; t.Kind == detect.Number && t.Length < 6 && after.Kind != detect.Number && !dateOpeners.has(after.Hash) && !monthNames.has(after.Hash) {
		return 0
	}
	if after := s.tokens[i+1].First; t.Kind == detect.Han && numeral(after) == 0 && after != '十' && after != '年' && after != '月' {
		return 0
	}
	d := s.dateAt(i)
	if !d.month || !d.year && !d.day {
		return 0
	}
	if because := s.bornAfter(d); (because != "" || d.year && d.day && s.besideName(i, d.next)) && !s.inBiography(i, d.next) {
		return s.emitTokens(s.byName["birth_date"], scoreCued, because, i, d.next)
	}
	return 0
}

// inBiography reports whether tokens i to next stand in talk about a third person, with no errand or relative near.
func (s *scan) inBiography(i, next int) bool {
	const near, far = 10, 30
	return s.biography.within(s, i-near, next+near/2) != "" && s.ownAffairs.within(s, i-far, next+far) == ""
}

var beforeBirthCue = wordsOf("is s my his her the their that ( 是 就 我 他 她 的")

// bornAfter returns the phrase that makes the date before it one of birth, as 出生, 生的 and "is my birthday" do, or "".
func (s *scan) bornAfter(d date) string {
	const longestGap = 4
	i := d.next
	if s.at(i).First == '生' && (s.at(i+1).Kind != detect.Han || s.at(i+1).First == '于') {
		return "生"
	}
	for i < d.next+longestGap && beforeBirthCue.has(s.at(i).Hash) {
		i++
	}
	end, phrase := s.birthAfter.at(s, i)
	if end == 0 || s.at(d.next).Is(detect.LineBefore) || s.hasRole(i, cancels) || s.isKey(end) || s.at(end).Kind == detect.Number {
		return ""
	}
	if s.at(i).Kind == detect.Han || s.endsClause(end) || i > d.next && !s.hasRole(end, links) {
		return phrase
	}
	return ""
}

// besideName reports whether the date in tokens i to next is set off after a name: "Mateo (04/02/2018)" or
// 康玉梅，19651123，. A recent one is more likely that of a booking.
func (s *scan) besideName(i, next int) bool {
	const recent = 2023
	bracketed := s.isMark(i-1, "(") && s.isMark(next, "),")
	last := i - 1
	if s.isMark(last, ",(") {
		last--
	}
	if !bracketed && (!s.isMark(i-1, ",") && s.glued(i) || !s.endsClause(next) && s.at(next).Kind != detect.Number) {
		return false
	}
	dated := false
	for at := i; at < next; at++ {
		switch n := s.integer(at); {
		case s.isYear(at):
			dated = n < recent
		case s.at(at).Length == 8 && s.at(at).Kind == detect.Number:
			dated = n/1e4 >= 1920 && n/1e4 < recent && isDay(n/100%100, n%100)
		}
	}
	if !dated {
		return false
	}
	if s.at(last).Kind == detect.Han {
		return s.endsChineseName(last) || oneOf(s.at(last).First, "男女") && s.at(last-1).Kind != detect.Han
	}
	// Titles and places go with dates in words: "Inception (July 16, 2010)".
	return s.at(i).Kind == detect.Number && s.mayBeName(last) && (bracketed || s.mayBeName(last-1))
}

var occasions = wordsOf(`monday tuesday wednesday thursday friday saturday sunday day date update edition report act
	law treaty war bill purchase purchased delivered shipped issued published released visit appointment test version`)

func (s *scan) mayBeName(i int) bool {
	t := s.at(i)
	return t.Kind == detect.Word && t.Is(detect.Capital) && !commonWords.has(t.Hash) && !occasions.has(t.Hash) && !s.isCue(i)
}

const surnames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付" +
	"方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文施洪辛柯庄温牛倪葛毕"

// endsChineseName reports whether token last ends a surname and a given name that nothing else runs into.
func (s *scan) endsChineseName(last int) bool {
	for first := last - 2; first < last; first++ {
		before := s.at(first - 1)
		if oneOf(s.at(first).First, surnames) && s.at(first+1).Kind == detect.Han &&
			(before.Kind != detect.Han || !s.glued(first) || oneOf(before.First, "叫是给和人者子儿宝客生")) {
			return true
		}
	}
	return false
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

func isBirthDateField(value string) bool {
	const longest = 40
	return len(value) <= longest && digitChars.count(value) >= 3 && !strings.Contains(value, "YY")
}
