package pii

import "testing"

func TestCanonicalEquatesSpellingsOfOneValueOnly(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range [][]string{
		{typePhone, "13905718264", "+86 139-0571-8264", "幺三九零五七一八二六四", "１３９０５７１８２６４"},
		{typePhone, "390-571-8264", "+1 (390) 571 8264", "1-390-571-8264"},
		{typeEmail, "ana@example.com", "Ana@Example.COM", "ana at example dot com"},
		{"CREDIT_CARD", "4539187022645193", "4539 1870 2264 5193"},
		{typePerson, "Ana Lee", "ana  lee"},
		{typeIP, "2001:db8::1", "2001:0DB8:0::1"},
		{typePassword, "Hunter2"},
		{typePassword, "hunter2"},
	} {
		want := Canonical(c[0], c[1])
		if seen[want] {
			t.Errorf("%s is confused with another value", c[1])
		}
		seen[want] = true
		for _, spelling := range c[2:] {
			if got := Canonical(c[0], spelling); got != want {
				t.Errorf("%s: got %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestPartialShowsLittle(t *testing.T) {
	for _, c := range [][3]string{
		{"CREDIT_CARD", "4539 1870 2264 5193", "****5193"}, {"CREDIT_CARD", "1234", "****"}, {typePerson, "邱婉如", "邱***"},
		{typeEmail, "ana@example.com", "a***@example.com"}, {typeEmail, "a@example.com", "***@example.com"},
		{typePassword, "correct horse battery", "****"}, {typeBirth, "5 April 1990", "****"}, {typePerson, "", "****"},
	} {
		if got := Partial(c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[1], got, c[2])
		}
	}
}
