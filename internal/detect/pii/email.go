package pii

import (
	"strings"

	"weir/internal/detect"
)

// longestPart bounds, in tokens, the walk from an @ to either end of an address. RFC 5321 allows 64 bytes before it.
const longestPart = 64

var (
	mailProviders = wordsOf(`gmail googlemail hotmail outlook yahoo ymail icloud aol proton protonmail gmx yandex zoho
		rediffmail qq foxmail sina sohu 163 126`)
	commonDomains  = wordsOf(`com org net edu gov io co cn uk de fr in ca au jp info me ai`)
	fileExtensions = wordsOf(`png jpg jpeg gif svg webp js css json service`)
	spokenDots     = wordsOf(`dot 点`)
	spokenJoints   = wordsOf(`dot underscore dash hyphen 点`)
)

// email reads the address around the @ at token i.
func (s *scan) email(i int) int {
	spaced := !s.glued(i) || !s.glued(i+1)
	from := s.localPart(i)
	if from == i || !s.alnum(i+1) {
		return 0
	}
	d := s.domain(i + 1)
	needsCue := false
	switch {
	case spaced:
		// "@name" is a mention, and "see you @ example.com" is no address.
		if !d.complete || !commonDomains.has(s.at(d.end-1).Hash) || commonWords.has(s.at(i-1).Hash) {
			return 0
		}
		needsCue = s.glued(i+1) && !d.provider
	case !d.complete:
		needsCue = !d.provider
	case fileExtensions.has(s.at(d.end - 1).Hash), s.slice(from, i) == "git":
		return 0
	}
	if needsCue && !s.cue.namesType(typeEmail) {
		return 0
	}
	return s.emitEmail(from, d.end, scoreCertain, s.cue.phraseIf(needsCue))
}

func (s *scan) emitEmail(from, to int, score float32, because string) int {
	s.cue = cue{}
	start := s.start(from)
	// What is left of an escape, as in "\nana@" or "%20ana@", belongs to the text before.
	if rest := s.text[start:s.end(to-1)]; s.glued(from) && s.isMark(from-1, `\`) && oneOf(rune(rest[0]), "nrt") {
		start++
	} else if s.glued(from) && s.isMark(from-1, "%") && rest[0] >= '0' && rest[0] <= '3' && hexChars.all(head(rest, 2)) {
		start += 2
	}
	s.emit(s.byName["email"], score, because, start, s.end(to-1))
	return to
}

// localPart returns the first token of the mailbox name that ends before token i, or i.
func (s *scan) localPart(i int) int {
	from := i
	for at := i - 1; at >= max(0, i-longestPart); at-- {
		switch {
		case s.alnum(at):
			from = at
		case s.isMark(at, "'") && s.at(at-1).Length == 1 && s.alnum(at-1): // o'neil
		case !s.isMark(at, "._+-") || s.isMark(at, ".") && s.isMark(at-1, "."):
			return from
		}
		if !s.glued(at) {
			break
		}
	}
	return from
}

// A domain is the part of an address after its @.
type domain struct {
	end      int  // the token after it
	complete bool // it ends in a top-level domain
	spoken   bool // a dot was spelled out
	provider bool // it is a well-known mail service
}

func (s *scan) domain(i int) domain {
	d := domain{provider: mailProviders.has(s.at(i).Hash)}
	for at, labels := i, 0; at < i+longestPart; labels++ {
		first := at
		for at++; at < i+longestPart && (s.glued(at) && s.alnum(at) || s.joins(at, "-")); {
			at++
		}
		t := s.at(first)
		topLevel := labels > 0 && t.Kind == detect.Word && t.Length >= 2
		if d.complete && t.Is(detect.Capital) && t.Is(detect.Lower) && commonDomains.has(s.at(d.end-1).Hash) {
			break // "example.com.Thanks"
		} else if topLevel {
			d.end, d.complete = first+1, true
		} else if labels == 0 {
			d.end = at
		}
		if next := s.spelled(at, spokenDots); next > 0 && s.alnum(next) {
			at, d.spoken = next, true
		} else if s.joins(at, ".") || !d.complete && s.isMark(at, ".。") && commonDomains.has(s.at(at+1).Hash) && s.at(at+1).Length == 3 {
			at++
		} else {
			break
		}
	}
	return d
}

// spelled returns the token after one of the words at i, bracketed or not, or zero.
func (s *scan) spelled(i int, words wordSet) int {
	if words.has(s.at(i).Hash) {
		return i + 1
	}
	if s.isMark(i, "[({") && words.has(s.at(i+1).Hash) && s.isMark(i+2, "])}") {
		return i + 3
	}
	return 0
}

// spokenEmail reads "ana dot lee at example dot com" and "ana[at]example.com" around the "at" in tokens i to end.
func (s *scan) spokenEmail(i, end int) int {
	bracketed := s.isMark(i-1, "[({") && s.isMark(end, "])}")
	if bracketed {
		i, end = i-1, end+1
	}
	if !s.alnum(i-1) || !s.alnum(end) {
		return 0
	}
	d, from := s.domain(end), s.localPart(i)
	cued, needsCue := s.cue.namesType(typeEmail), !d.complete
	if !d.complete && (!cued || !d.provider) || s.isMark(d.end, "@") || s.joins(d.end, "_+") {
		return 0
	}
	if !bracketed {
		plainWord := from == i-1 && (commonWords.has(s.at(from).Hash) || s.isFiller(from))
		said := d.spoken && commonDomains.has(s.at(d.end-1).Hash)
		if plainWord || !said && !d.provider && (!cued || s.cue.distance > 2*(i-from)) {
			return 0
		}
		needsCue = needsCue || !said && !d.provider
	}
	for limit := from - longestPart; from > limit; {
		if spokenJoints.has(s.at(from-1).Hash) && s.alnum(from-2) {
			from = s.localPart(from - 1)
		} else if s.at(from).Kind == detect.Number && s.isMailboxWord(from-1) {
			from--
		} else {
			break
		}
	}
	return s.emitEmail(from, d.end, scoreCued, s.cue.phraseIf(needsCue))
}

func (s *scan) isMailboxWord(i int) bool {
	return s.at(i).Kind == detect.Word && !commonWords.has(s.at(i).Hash) && !s.isFiller(i)
}

func (s *scan) mayBeStrippedEmail(t *detect.Token) bool {
	return t.Length >= uint16(len("mailcom")) && s.text[t.End-3:t.End] == "com"
}

// strippedEmail reads an address that has lost its punctuation, as in transcripts: "jt 1999 gmailcom".
func (s *scan) strippedEmail(i int) {
	word := strings.TrimSuffix(s.slice(i, i+1), "com")
	for _, provider := range [...]string{"gmail", "hotmail", "yahoo", "outlook", "icloud", "mail"} {
		mailbox, ok := strings.CutSuffix(word, provider)
		if !ok {
			continue
		}
		from := i
		if mailbox == "" && s.at(from-1).Kind == detect.Number && s.at(from-1).Length <= 6 {
			from--
		}
		if mailbox == "" && s.isMailboxWord(from-1) {
			from--
		}
		if mailbox != "" || from < i {
			s.emitEmail(from, i+1, scorePlausible, "")
		}
		return
	}
}
