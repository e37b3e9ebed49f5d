package pii

import (
	"bytes"
	"strings"
)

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
	case 1, 6:
		return unit >= 1 && unit <= 5
	case 2, 8:
		return unit >= 1 && unit <= 3
	case 3:
		return unit >= 1 && unit <= 7
	case 4:
		return unit >= 1 && unit <= 6
	case 5:
		return unit <= 4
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
