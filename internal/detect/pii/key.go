package pii

import (
	"strings"
	"unicode"

	"weir/internal/detect"
)

// keyWords splits a key into words at punctuation, capitals and Chinese characters. Only their hashes are set.
func keyWords(key string, words []detect.Token) []detect.Token {
	start, previous := 0, ' '
	flush := func(end int) {
		word := key[start:end]
		if stem, cut := strings.CutSuffix(word, "number"); cut && stem != "" {
			words, word = append(words, detect.Token{Hash: detect.Hash(stem)}), "number"
		}
		if word != "" && isAlphanumeric(previous) {
			words = append(words, detect.Token{Hash: detect.Hash(word)})
		}
		start = end
	}
	for at, r := range key {
		endsAcronym := unicode.IsUpper(r) && at+2 < len(key) && key[at+1]-'a' < 26 // the N of "SSNNumber"
		if !isAlphanumeric(r) || !isAlphanumeric(previous) || isHan(r) || isHan(previous) || endsAcronym ||
			unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			flush(at)
		}
		previous = r
	}
	flush(len(key))
	return words
}

// keyEndings add nothing to the words before them.
var keyEndings = wordsOf(`number numbers no num nr nbr value values str string text list raw plain primary secondary
	home work 1 2 3 号 码`)

// keyCue returns the cue that a key ends with: "billing.phoneNumber" is a phone, and "phone_type" is nothing.
func (l *lexicon) keyCue(key string) cue {
	const longestKey = 96
	var buffer [longestKey / 2]detect.Token
	words := keyWords(key[max(0, len(key)-longestKey):], buffer[:0])
	identifier := false
	for len(words) > 0 {
		senses := l.suffix(words)
		switch {
		case senses == nil:
		case senses[0].role == protects, senses[0].role == names && !identifier:
			return cue{senses: senses, strength: strong, tight: true, linked: true, assigned: true}
		case senses[0].role == identifies && !identifier:
			identifier, words = true, words[:len(words)-1]
			continue
		}
		if identifier || !keyEndings.has(words[len(words)-1].Hash) {
			break
		}
		words = words[:len(words)-1]
	}
	if identifier {
		return cue{senses: anyIdentifier, tight: true}
	}
	return cue{}
}

// A knownKey is the cue of a key that was seen before.
type knownKey struct {
	key string
	cue cue
}

func (s *scan) cachedKeyCue(key string) cue {
	hash := uint32(0)
	for i := range len(key) {
		hash = hash*31 + uint32(key[i])
	}
	known := &s.keys[hash%uint32(len(s.keys))]
	if known.key != key {
		*known = knownKey{strings.Clone(key), s.keyCue(key)}
	}
	return known.cue
}

// suffix returns the senses of the longest phrase that words end with.
func (l *lexicon) suffix(words []detect.Token) []sense {
	for from := max(0, len(words)-l.longestPhrase); from < len(words); from++ {
		if end, senses := l.phrases.Longest(words, from); end == len(words) {
			return senses
		}
	}
	return nil
}

// underKey starts the scan as if the key had been said just before the text.
func (s *scan) underKey(key string) {
	if key == "" {
		return
	}
	s.keyed = true
	s.cue = s.cachedKeyCue(key)
	if !s.cue.is(names) {
		return
	}
	value := strings.TrimSpace(s.text)
	for _, sense := range s.cue.senses {
		if r := sense.recogniser; r.field != nil && value != "" && r.field(value) {
			start := strings.Index(s.text, value)
			s.emit(r, scoreCued, sense.phrase, start, start+len(value))
			s.cue = cue{}
			return
		}
	}
}
