package pii

import (
	"bytes"
)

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
