package pii

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	quotes  = "'\"`"
)

// A charset is a set of ASCII characters.
type charset [256]bool

func charsetOf(members string) *charset {
	var set charset
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

var (
	digitChars      = charsetOf(digits)
	letterChars     = charsetOf(letters)
	alnumChars      = charsetOf(digits + letters)
	hexChars        = charsetOf(digits + "abcdefABCDEF")
	identifierChars = charsetOf(digits + letters + "_.")
	base64Chars     = charsetOf(digits + letters + "+/=")
	keyChars        = charsetOf(digits + letters + "_-")
	dottedKeyChars  = charsetOf(digits + letters + "_-.")
)

// prefix returns how many bytes at the start of s are in the set.
func (c *charset) prefix(s string) int {
	for i := range len(s) {
		if !c[s[i]] {
			return i
		}
	}
	return len(s)
}

func (c *charset) all(s string) bool { return c.prefix(s) == len(s) }

func (c *charset) count(s string) (n int) {
	for i := range len(s) {
		if c[s[i]] {
			n++
		}
	}
	return n
}

func oneOf(r rune, set string) bool {
	if r >= utf8.RuneSelf {
		return strings.ContainsRune(set, r)
	}
	for i := range len(set) { // the sets are too short to repay a call
		if set[i] == byte(r) {
			return true
		}
	}
	return false
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isHan(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Han, r) }

// head returns at most n bytes of s. Judging a candidate by its head keeps a failed attempt from costing O(text).
func head(s string, n int) string { return s[:min(len(s), n)] }

// A wordSet holds single words by their token hash, in open addressing, at most a quarter full.
type wordSet []uint64

func wordsOf(list string) wordSet {
	words := strings.Fields(list)
	set := make(wordSet, 4<<bits.Len(uint(len(words))))
	for _, word := range words {
		hash := detect.Hash(word)
		*set.slot(hash) = hash
	}
	return set
}

func (w wordSet) slot(hash uint64) *uint64 {
	for i := int(hash); ; i++ {
		if slot := &w[i&(len(w)-1)]; *slot == 0 || *slot == hash {
			return slot
		}
	}
}

func (w wordSet) has(hash uint64) bool { return *w.slot(hash) != 0 }

func containsFold(s, word string) bool {
	for i := 0; i+len(word) <= len(s); i++ {
		if s[i]|0x20 == word[0] && strings.EqualFold(s[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// isCommon reports whether s is one of commonWords.
func isCommon(s string) bool { return len(s) <= 12 && commonWords.has(detect.Hash(s)) }
