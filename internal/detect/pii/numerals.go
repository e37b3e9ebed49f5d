package pii

import (
	"strings"

	"weir/internal/detect"
)

// chineseDigits are the characters that numeral knows.
const chineseDigits = "零〇一幺壹二贰三叁四肆五伍六陆七柒八捌九玖"

// numeral returns the ASCII digit that a Chinese numeral stands for when a number is read out, or zero.
func numeral(r rune) byte {
	switch r {
	case '零', '〇':
		return '0'
	case '一', '幺', '壹':
		return '1'
	case '二', '贰':
		return '2'
	case '三', '叁':
		return '3'
	case '四', '肆':
		return '4'
	case '五', '伍':
		return '5'
	case '六', '陆':
		return '6'
	case '七', '柒':
		return '7'
	case '八', '捌':
		return '8'
	case '九', '玖':
		return '9'
	}
	return 0
}

var digitWords = func() map[uint64]byte {
	table := map[uint64]byte{detect.Hash("oh"): '0'}
	for i, word := range strings.Fields("zero one two three four five six seven eight nine") {
		table[detect.Hash(word)] = digits[i]
	}
	return table
}()

// spokenDigit returns the ASCII digit that a token spells in English or Chinese, or zero.
func spokenDigit(t *detect.Token) byte {
	switch {
	case t.Kind == detect.Han:
		return numeral(t.First)
	case t.Kind == detect.Word && t.Length >= 2 && t.Length <= 5:
		return digitWords[t.Hash]
	}
	return 0
}
