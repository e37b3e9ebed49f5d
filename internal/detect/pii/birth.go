package pii

import (
	"strings"

	"weir/internal/detect"
)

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

func isBirthDateField(value string) bool {
	const longest = 40
	return len(value) <= longest && digitChars.count(value) >= 3 && !strings.Contains(value, "YY")
}
