package pii

import (
	"bytes"
	"strings"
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

// cardAlone follows ISO/IEC 7812. Most made-up and many mistyped cards fail Luhn, so a bank's prefix is enough.
func cardAlone(v *value) evidence {
	n := v.length
	if v.letters > 0 || n < 12 || n > 19 || v.has("+:/)") {
		return none
	}
	fours := inFours(v.layout)
	regular := v.groups == 1 || fours || v.laidOut("9999 999999 99999", "9999-999999-99999", "9999 999999 9999", "999999 9999999999999")
	switch issued := issued(v.chars); {
	case !regular && (!v.whole() || v.has("-.")):
	case issued && luhn(v.chars) && n > 13:
		return likely
	case !regular:
	case issued && (n >= 15 || luhn(v.chars)) && (v.first || v.groups == 1):
		return plausible
	case n == 16 && fours && v.whole() && !v.startsWith("19") && !v.startsWith("20"): // not a row of years
		return plausible
	case n >= 15 && n <= 16 && v.groups == 1 && v.chars[0] >= '2' && luhn(v.chars):
		return plausible
	}
	return none
}

func inFours(layout []byte) bool {
	layout = bytes.TrimPrefix(layout, []byte("("))
	for i, c := range layout {
		if (c == '9') == (i%5 == 4) {
			return false
		}
	}
	return true
}

// issued reports whether a card network issues numbers with this prefix and length.
func issued(d []byte) bool {
	n, prefix := len(d), number(d[:4])
	switch two := prefix / 100; {
	case two/10 == 4: // Visa
		return n == 13 || n == 16 || n == 19
	case two == 34 || two == 37: // American Express
		return n == 15
	case two == 30 || two == 36 || two == 38: // Diners Club
		return n == 14 || n == 16
	case two == 35, prefix >= 2200 && prefix <= 2720, two >= 51 && two <= 55: // JCB, Mir, Mastercard
		return n == 16
	case two == 50 || two >= 56 && two <= 58 || two == 63 || two == 67: // Maestro
		return n == 12 || n >= 16
	default: // UnionPay, Discover, RuPay, and China's older debit cards
		return n >= 16 && (two == 62 || two == 60 || two == 64 || two == 65 || prefix == 9558 || prefix == 9559)
	}
}

// chineseIDAlone follows GB 11643-1999: region, date of birth, sequence and check character.
func chineseIDAlone(v *value) evidence {
	d := v.chars
	if len(d) != 18 && len(d) != 15 || v.letters > 1 || v.letters == 1 && (len(d) != 18 || d[17] != 'X') ||
		v.has("+:/.") || !isProvince(number(d[:2])) || number(d[2:4]) > 90 {
		return none
	}
	if len(d) == 15 {
		if v.groups == 1 && number(d[2:4]) <= 35 && isMonthAndDay(d[8:12]) && (!issued(d) || !luhn(d)) {
			return plausible
		}
		return none
	}
	switch year := number(d[6:10]); {
	case year < 1900 || year > 2049 || !isMonthAndDay(d[10:14]):
		return none
	case chineseIDSum(d):
		return certain
	}
	return likely
}

// chinesePassportAlone knows ordinary passports: G or E and eight digits, or E, a letter and seven.
func chinesePassportAlone(v *value) evidence {
	if v.laidOut("A99999999") && (v.chars[0] == 'E' || v.chars[0] == 'G') || v.laidOut("AA9999999") && v.chars[0] == 'E' {
		if !v.data {
			return plausible
		}
	}
	return none
}

// isProvince knows the first two digits of the codes in GB/T 2260.
func isProvince(code int) bool {
	switch unit := code % 10; code / 10 {
	case 1:
		return unit >= 1 && unit <= 5
	case 2, 8:
		return unit >= 1 && unit <= 3
	case 3:
		return unit >= 1 && unit <= 7
	case 4:
		return unit >= 1 && unit <= 6
	case 5:
		return unit <= 4
	case 6:
		return unit >= 1 && unit <= 5
	}
	return code == 71
}

func isMonthAndDay(d []byte) bool { return isDay(number(d[:2]), number(d[2:4])) }

func isDay(month, day int) bool { return month >= 1 && month <= 12 && day >= 1 && day <= 31 }

// ibanLengths is from the ISO 13616 registry.
const ibanLengths = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 " +
	"EG29 ES24 FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 " +
	"LC32 LI21 LT20 LU20 LV21 MC27 MD24 ME22 MK19 MR27 MT31 MU30 NL18 NO15 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 " +
	"SA24 SC31 SE24 SI19 SK24 SM27 TN24 TR26 UA29 VA22 VG24 XK20"

func ibanAlone(v *value) evidence {
	if v.length < 15 || !bytes.HasPrefix(v.layout, []byte("AA99")) && !bytes.HasPrefix(v.layout, []byte("AA 99")) {
		return none
	}
	at := strings.Index(ibanLengths, string(v.chars[:2]))
	switch {
	case at < 0 || number([]byte(ibanLengths[at+2:at+4])) != v.length:
		return none
	case ibanSum(v.chars):
		return certain
	case v.letters <= 7:
		return plausible
	}
	return none
}

func macAlone(v *value) evidence {
	if v.length != 12 || v.groups != 6 && v.groups != 3 || !hexChars.all(string(v.chars)) ||
		v.startsWith("000000000000") || v.startsWith("FFFFFFFFFFFF") {
		return none
	}
	if v.groups == 6 && bytes.Count(v.layout, []byte(":")) == 5 ||
		v.letters > 0 && (bytes.Count(v.layout, []byte("-")) == 5 || bytes.Count(v.layout, []byte(".")) == 2 && v.layout[4] == '.') {
		return likely
	}
	return none
}
