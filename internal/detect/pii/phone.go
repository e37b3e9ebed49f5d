package pii

import (
	"bytes"
)

// phoneAlone follows ITU-T E.164 for international numbers, and the national plans that have a telling shape.
func phoneAlone(v *value) evidence {
	n := v.length
	if v.letters > 0 || n > 16 || v.isQuantityOrDate() {
		return none
	}
	switch {
	case v.has("+"):
		return internationalPhone(v)
	case isChineseMobile(v.chars):
		if v.groups == 1 || v.whole() || v.laidOut("999 9999 9999", "999-9999-9999", "999 99999999") {
			return likely
		}
	case isChineseMobile(bytes.TrimPrefix(bytes.TrimPrefix(v.chars, []byte("00")), []byte("86"))) && v.groups <= 4:
		return likely
	case hasPhoneLayout(v):
		return likely
	case v.chars[0] == '0':
		return trunkPhone(v)
	case v.whole() && v.laidOut("99 9999 9999", "9 9999 9999", "9-9999 9999", "99-999 9999", "9 99 99 99 99") && !counts(v.chars):
		return plausible // London, Sydney, Kuala Lumpur and Paris, without the trunk 0
	case n != 10 || v.chars[0] == '1': // ten digits that start with 1 are a Unix time
	case v.groups == 1:
		if !v.data && !v.startsWith("214748364") && !v.startsWith("429496729") && !v.isRound() {
			return plausible
		}
	case v.laidOut("999 999 9999", "99999 99999", "99999-99999", "999 9999999", "999-9999999", "999999 9999"), v.groups == n && v.whole() && !counts(v.chars):
		return plausible
	}
	return none
}

func hasPhoneLayout(v *value) bool {
	switch string(v.layout) {
	case "999-999-9999", "999.999.9999", "(999) 999-9999", "(999) 999 9999", "(999) 999.9999", "(999) 9999999",
		"(999-999-9999", "999 999-9999", "9999-999-999", "999-9999-999":
		return true
	case "9-999-999-9999", "9 999-999-9999", "9 (999) 999-9999", "9.999.999.9999", "9 999 999 9999":
		return v.chars[0] == '1'
	}
	return false
}

func isChineseMobile(d []byte) bool { return len(d) == 11 && d[0] == '1' && d[1] >= '3' }

// counts reports whether digits never go down, as in a sorted list.
func counts(d []byte) bool {
	for i := 1; i < len(d); i++ {
		if d[i] < d[i-1] && d[i] != '0' {
			return false
		}
	}
	return true
}

func internationalPhone(v *value) evidence {
	shortest, longest := 9, 13
	switch {
	case v.chars[0] == '0':
		return none
	case v.chars[0] == '1' || v.chars[0] == '7':
		shortest, longest = 11, 11
	case v.startsWith("33") || v.startsWith("34"):
		longest = 11
	case v.startsWith("44") || v.startsWith("91"):
		longest = 12
	case v.groups == 1:
		shortest, longest = 10, 15
	}
	if v.has("(") { // room for a bracketed trunk prefix: +44 (0) 20
		longest++
	}
	if v.length < shortest || v.length > longest {
		return none
	}
	return certain
}

// trunkPhone judges a number that starts with the 0 of a national call or the 00 of an international one.
func trunkPhone(v *value) evidence {
	n, area := v.length, bytes.IndexAny(v.layout, " -.)")
	switch {
	case v.chars[1] == '0':
		if n >= 12 && v.groups > 1 && v.groups <= 6 && v.chars[2] != '0' && area <= 4 {
			return plausible
		}
	case v.groups <= 3 && n <= 16 && (bytes.HasPrefix(v.layout, []byte("999-99999999")) || bytes.HasPrefix(v.layout, []byte("9999-9999999"))):
		return likely // a Chinese landline, perhaps with an extension
	case n < 10 || n > 12:
	case v.groups == 1:
		if !v.data && (n <= 11 || v.chars[1] >= '3' && v.chars[1] <= '8') && v.chars[3] > '1' {
			return plausible
		}
	case v.laidOut("99999-99999"): // part numbers too
		return plausible
	case v.groups == 2 && area >= 3 && area <= 5, v.has(")"):
		return likely
	case v.groups == 3 && area >= 2 && area <= 5 && bytes.HasSuffix(v.layout, []byte("999")), v.groups == 5 && n == 10 && v.whole():
		return plausible
	}
	return none
}
