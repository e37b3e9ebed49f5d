package pii

import (
	"bytes"
	"strings"

	"weir/internal/detect"
)

const (
	indianStates = "AP AS BR CG CH DL GA GJ HP HR JH JK KA KL MH MP OD PB RJ TG TN TS UK UP WB"
	// productEndings are the colours and editions that make a product's code look like a British plate.
	productEndings = "BLK WHT RED BLU GRN GRY NVY SLV PRO MAX SET KIT USB LED USD EUR GBP OFF AND THE FOR NOT WAS GMT UTC"
)

// plateAlone knows the national layouts that little else has: Britain, France, India, Ireland and California.
func plateAlone(v *value) evidence {
	if v.letters == 0 || v.lower || v.data {
		return none
	}
	var fits bool
	switch d := v.chars; string(v.layout) {
	case "AA99 AAA", "AA99AAA":
		age := number(d[2:4])
		fits = age%50 < 35 && age > 1 && !bytes.ContainsAny(d, "IQ") && !strings.Contains(productEndings, string(d[4:]))
	case "AA-999-AA", "9AAA999":
		fits = true
	case "AA99AA9999", "AA 99 AA 9999", "AA-99-AA-9999", "AA99 AA 9999", "AA99 AA9999":
		fits = strings.Contains(indianStates, string(d[:2]))
	case "999-A-99999", "999-A-9999", "999-AA-9999":
		fits = d[0] <= '3' && (d[2] == '1' || d[2] == '2')
	}
	if fits {
		return plausible
	}
	return none
}

// chinesePlate follows GA 36: a province, a letter for the city, and five characters, or six on an electric car.
func (s *scan) chinesePlate(i int) int {
	const provinces = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
	if !oneOf(s.tokens[i].First, provinces) {
		return 0
	}
	from, end := i+1, i+1
	if s.tokens[from].Length == 1 && s.isMark(from+1, "·-.") {
		end += 2
	} else if s.tokens[from].Length == 1 {
		end++
	}
	length, numerals := min(1, end-from), 0
	for first := end; s.alnum(end) && (end == first || s.glued(end)) && length <= 7; end++ {
		if length += int(s.tokens[end].Length); s.tokens[end].Kind == detect.Number {
			numerals += int(s.tokens[end].Length)
		}
	}
	if length == 5 && oneOf(s.at(end).First, "挂学警港澳") {
		length, end = 6, end+1
	}
	if numerals == 0 || length != 6 && (length != 7 || !strings.ContainsAny(s.slice(from, end), "DFdf")) {
		return 0
	}
	// Products and flights look the same: 新GT1030, 北京CA1837.
	doubtful := s.tokens[from].Is(detect.Lower) || oneOf(s.tokens[i].First, "新云") || oneOf(s.at(i-1).First, "北南东天四西辽江银")
	needsCue := doubtful && s.tokens[from].Length > 1 || numerals < 3 && !s.isMark(from+1, "·")
	if needsCue && !s.cue.namesType(typePlate) {
		return 0
	}
	because := s.cue.phraseIf(needsCue)
	s.cue = cue{}
	return s.emitTokens(s.byName["license_plate"], scoreCued, because, i, end)
}
