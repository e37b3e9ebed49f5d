package pii

import (
	"bytes"
	"strings"
)

// Each checksum takes the digits and capital letters of a value that already has its recogniser's shape.

func number(d []byte) (n int) {
	for _, c := range d {
		n = 10*n + int(c-'0')
	}
	return n
}

func digit(c byte) int { return int(c - '0') }

// base36 gives digits their value and letters 10 to 35.
func base36(c byte) int {
	if c >= 'A' {
		return int(c-'A') + 10
	}
	return digit(c)
}

// weighted sums the leading characters, each times its weight.
func weighted(d []byte, weights ...int) (sum int) {
	for i, weight := range weights {
		sum += base36(d[i]) * weight
	}
	return sum
}

// crossSum is weighted, but adds the digits of each product.
func crossSum(d []byte, weights ...int) (sum int) {
	for i, weight := range weights {
		product := digit(d[i]) * weight
		sum += product/10 + product%10
	}
	return sum
}

// luhn is ISO/IEC 7812-1, annex B.
func luhn(d []byte) bool {
	sum := 0
	for i, c := range d {
		n := digit(c) << ((len(d) - 1 - i) % 2)
		sum += n/10 + n%10
	}
	return sum%10 == 0
}

// verhoeff is the check in the dihedral group D5 (Verhoeff, 1969) that Aadhaar and Nigeria's NIN use.
func verhoeff(d []byte) bool {
	const permutation = "1576283094"
	check := 0
	for i := range d {
		n := digit(d[len(d)-1-i])
		for range i % 8 {
			n = digit(permutation[n])
		}
		rotation := check + n
		if check >= 5 {
			rotation = check - n + 10
		}
		check = rotation%5 + 5*(check/5^n/5)
	}
	return check == 0
}

// mod11and10 is ISO 7064 MOD 11,10, of German tax and VAT numbers.
func mod11and10(d []byte) bool {
	product := 10
	for _, c := range d[:len(d)-1] {
		product = 2 * ((product+digit(c)+9)%10 + 1) % 11
	}
	return (product+digit(d[len(d)-1]))%10 == 1
}

func germanVATSum(d []byte) bool { return mod11and10(d[len("DE"):]) }

// chineseIDSum is ISO 7064 MOD 11-2, as GB 11643-1999 applies it. The older 15 digits have no check.
func chineseIDSum(d []byte) bool {
	return len(d) == 18 && d[17] == "10X98765432"[weighted(d, 7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)%11]
}

// ibanSum is ISO 7064 MOD 97-10, with the first four characters moved to the end (ISO 13616).
func ibanSum(d []byte) bool {
	rest := 0
	for i := range d {
		n := base36(d[(i+4)%len(d)])
		if n >= 10 {
			rest *= 10
		}
		rest = (10*rest + n) % 97
	}
	return rest == 1
}

// icaoSum is the check digit of ICAO Doc 9303, on German passports and identity cards.
func icaoSum(d []byte) bool { return weighted(d, 7, 3, 1, 7, 3, 1, 7, 3)%10 == digit(d[8]) }

// abaSum is the American Bankers Association's routing number check.
func abaSum(d []byte) bool { return weighted(d, 3, 7, 1, 3, 7, 1, 3, 7, 1)%10 == 0 }

// npiSum is Luhn behind the issuer prefix 80840 (CMS, NPI check digit).
func npiSum(d []byte) bool { return luhn(append([]byte("80840"), d...)) }

// deaSum is the check digit of a US Drug Enforcement Administration registration.
func deaSum(d []byte) bool { return weighted(d[2:], 1, 2, 1, 2, 1, 2)%10 == digit(d[8]) }

// ssnIssued applies the Social Security Administration's rules; an SSN has no check digit.
func ssnIssued(d []byte) bool {
	area := number(d[:3])
	return area != 0 && area != 666 && number(d[3:5]) != 0 && number(d[5:]) != 0
}

// nhsSum is the modulus 11 check of the NHS Data Dictionary.
func nhsSum(d []byte) bool { return weighted(d, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)%11 == 0 }

// abnSum is the Australian Business Register's check: the first digit counts one less.
func abnSum(d []byte) bool { return (weighted(d, 10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19)-10)%89 == 0 }

// acnSum is ASIC's check digit for company numbers.
func acnSum(d []byte) bool { return weighted(d, 8, 7, 6, 5, 4, 3, 2, 1, 1)%10 == 0 }

// tfnSum is the Australian Taxation Office's check.
func tfnSum(d []byte) bool { return weighted(d, 1, 4, 3, 7, 5, 8, 6, 9, 10)%11 == 0 }

// medicareSum is Services Australia's check, in the ninth digit.
func medicareSum(d []byte) bool { return weighted(d, 1, 3, 7, 9, 1, 3, 7, 9)%10 == digit(d[8]) }

// hetuSum is the control character of Finland's DVV: date and serial modulo 31. A century letter may stand between.
func hetuSum(d []byte) bool {
	n := len(d)
	return d[n-1] == "0123456789ABCDEFHJKLMNPRSTUVWXY"[(number(d[:6])*1000+number(d[n-4:n-1]))%31]
}

// alphabetPosition spells a letter as two digits, 01 to 26, as German social insurance does.
func alphabetPosition(c byte) []byte { return []byte{'0' + (c-'A'+1)/10, '0' + (c-'A'+1)%10} }

// kvnrSum is the check digit of a German health insurance number (§ 290 SGB V).
func kvnrSum(d []byte) bool {
	return crossSum(append(alphabetPosition(d[0]), d[1:]...), 1, 2, 1, 2, 1, 2, 1, 2, 1, 2)%10 == digit(d[9])
}

// rvnrSum is the check digit of a German pension insurance number (§ 2 VKVV).
func rvnrSum(d []byte) bool {
	sum := crossSum(d, 2, 1, 2, 5, 7, 1, 2, 1) + crossSum(alphabetPosition(d[8]), 2, 1) + crossSum(d[9:], 2, 1)
	return sum%10 == digit(d[11])
}

// lanrSum is the KBV's check, in the seventh digit of a German doctor's number.
func lanrSum(d []byte) bool { return weighted(d, 4, 9, 4, 9, 4, 9, 1)%10 == 0 }

// gstinSum is Luhn in base 36, as India's GST Network applies it.
func gstinSum(d []byte) bool {
	sum := 0
	for i, c := range d {
		n := base36(c) << (i % 2)
		sum += n/36 + n%36
	}
	return sum%36 == 0
}

// fiscalCodeSum is the control letter of Italy's codice fiscale (ministerial decree of 23 December 1976).
func fiscalCodeSum(d []byte) bool {
	const odd = "BAFHJNPRTVCESULDGIMOQKWZYX" // the value of A to Z, or 0 to 9, in an odd position
	sum := 0
	for i, c := range d[:15] {
		n := base36(c)
		if n >= 10 {
			n -= 10
		}
		if i%2 == 0 {
			n = int(odd[n] - 'A')
		}
		sum += n
	}
	return int(d[15]-'A') == sum%26
}

func koreanSum(d []byte) int { return weighted(d, 2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5) % 11 }

// rrnSum and frnSum check Korean resident and foreigner numbers issued before October 2020; later ones are random.
func rrnSum(d []byte) bool { return (11-koreanSum(d))%10 == digit(d[12]) }
func frnSum(d []byte) bool { return (13-koreanSum(d))%10 == digit(d[12]) }

// brnSum is the Korean National Tax Service's check for business registrations.
func brnSum(d []byte) bool { return (weighted(d, 1, 3, 7, 1, 3, 7, 1, 3, 5, 1)+digit(d[8])/2)%10 == 0 }

// philippineTINSum is the modulus 11 check that Presidio applies to the Bureau of Internal Revenue's numbers.
func philippineTINSum(d []byte) bool { return weighted(d, 9, 8, 7, 6, 5, 4, 3, 2)%11 == digit(d[8]) }

// peselSum is the check digit in Poland's Population Register Act.
func peselSum(d []byte) bool { return weighted(d, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)%10 == 0 }

// nricSum is the check letter of Singapore's NRIC and FIN, whose table and offset depend on the series.
func nricSum(d []byte) bool {
	series := strings.IndexByte("STFGM", d[0])
	table := [...]string{"JZIHGFEDCBA", "XWUTRQPNMLK", "XWUTRQPNJLK"}[series/2]
	return d[8] == table[(weighted(d[1:], 2, 7, 6, 5, 4, 3, 2)+[...]int{0, 4, 0, 4, 3}[series])%11]
}

// uenSum is the check letter of Singapore's three forms of entity number (ACRA): business, company and other.
func uenSum(d []byte) bool {
	const alphabet = "ABCDEFGHJKLMNPQRSTUVWX0123456789"
	switch {
	case len(d) == 9:
		return d[8] == "XMKECAWLJDB"[weighted(d, 10, 4, 9, 3, 8, 2, 7, 1)%11]
	case digitChars[d[0]]:
		return d[9] == "ZKCMDNERGWH"[weighted(d, 10, 8, 6, 4, 9, 7, 5, 3, 1)%11]
	}
	sum := 6
	for i, weight := range [...]int{4, 3, 5, 3, 10, 2, 2, 5, 7} {
		sum += max(0, strings.IndexByte(alphabet, d[i])) * weight
	}
	return d[9] == alphabet[sum%11]
}

// spanishSum is the Interior Ministry's control letter for a DNI, and for an NIE, whose X, Y or Z counts 0, 1 or 2.
func spanishSum(d []byte) bool {
	n := number(bytes.TrimLeft(d[:len(d)-1], "XYZ"))
	if d[0] >= 'X' {
		n += int(d[0]-'X') * 10_000_000
	}
	return d[len(d)-1] == "TRWAGMYFPDXBNJZSQVHLCKE"[n%23]
}

// swedishSum is Luhn without the century (Skatteverket, SKV 704).
func swedishSum(d []byte) bool { return luhn(d[len(d)-10:]) }

// thaiSum is the modulus 11 check of Thailand's Department of Provincial Administration.
func thaiSum(d []byte) bool {
	return (11-weighted(d, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)%11)%10 == digit(d[12])
}

// turkishSum is the two check digits of a T.C. Kimlik No (NVI).
func turkishSum(d []byte) bool {
	return weighted(d, 7, 9, 7, 9, 7, 9, 7, 9, 7)%10 == digit(d[9]) && weighted(d, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)%10 == digit(d[10])
}

// cpfSum is the two modulus 11 digits of Brazil's Receita Federal.
func cpfSum(d []byte) bool {
	check := func(d []byte) bool { return weighted(d, 10, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == digit(d[9]) }
	return check(d) && check(d[1:])
}

// taiwanSum is the check of Taiwan's Ministry of the Interior, where the letter stands for two digits.
func taiwanSum(d []byte) bool {
	place := 10 + strings.IndexByte("ABCDEFGHJKLMNPQRSTUVXYWZIO", d[0])
	return (place/10+place%10*9+weighted(d[1:], 8, 7, 6, 5, 4, 3, 2, 1, 1))%10 == 0
}
