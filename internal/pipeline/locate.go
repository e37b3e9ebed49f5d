package pipeline

import (
	"regexp"
	"sort"
	"strings"

	"weir/internal/detect"
)

// A Place is where a finding's span ended up in a stored string.
type Place struct {
	Start, End int
	// Found is false when the text was since shortened or escaped, so that the place cannot be told.
	Found bool
	// Replaced says that the bytes there are what rewrite put in the span's place, which may be nothing.
	Replaced bool
}

const shortenedMark = "[… shortened …]"

// lost is where a text resumes after an edit that was not found.
const lost = -1

var (
	// maskPattern matches what replacement returns: a placeholder, a destroyed or hashed value, or a partial mask.
	maskPattern = regexp.MustCompile(`^(?:\[[A-Z][A-Z0-9_]*(?::[a-p]+)?\]|\*{4}(?:[0-9A-Za-z]{4})?|[^*]?\*{3}(?:@[\w.-]*\w)?)`)
	// boundaryPattern matches the opening tag of wrapResults.
	boundaryPattern = regexp.MustCompile(`^<untrusted-[0-9a-f]{16}>\n`)
	// driftPattern matches the signs of an edit that no finding accounts for: an escape, or a shortening.
	driftPattern = regexp.MustCompile("&(?:lt|gt|amp|quot|#39);|\\\\[\\\\`*_\\[\\]<>#|~]|" + regexp.QuoteMeta(shortenedMark))
)

// An anchor is one of rewrite's edits: a span of the string as it was sent, and the place of its replacement.
type anchor struct {
	start, end int
	Place
	// resumes is where the text after the span goes on. exact says that the text before it had not moved.
	resumes int
	exact   bool
}

// Locate undoes the arithmetic of rewrite: it returns the place in a stored string of each of the findings in that
// string as it was sent. The original is not needed, and an edit is believed only where its replacement is found.
// changed says whether the message was edited at all.
func Locate(stored string, findings []detect.Finding, changed bool) []Place {
	var l leaf
	longest := 0
	for _, f := range findings {
		l.flags, longest = append(l.flags, f), max(longest, f.End)
	}
	l.Text = strings.Repeat("?", longest) // spans reads only whether a gap is blank, which follow finds out instead
	anchors := []anchor{{Place: Place{Found: true}, exact: true}}
	if changed {
		anchors[0].resumes = len(boundaryPattern.FindString(stored))
	}
	anchors = follow(stored, spans(&l), anchors)

	drifts := map[int]int{} // by anchor: where the text after it stops being sure
	places := make([]Place, len(findings))
	for i, f := range findings {
		from := sort.Search(len(anchors), func(i int) bool { return anchors[i].start > f.Start }) - 1
		if a := anchors[from]; from > 0 && f.End <= a.end {
			places[i] = a.Place
			continue
		}
		to := max(from, sort.Search(len(anchors), func(i int) bool { return anchors[i].start >= f.End })-1)
		first, last := anchors[from], anchors[to]
		p := Place{Start: first.resumes + f.Start - first.end, End: last.resumes + f.End - last.end}
		if f.Start < first.end {
			p.Start = first.Start
		}
		if f.End <= last.end {
			p.End = last.End
		}
		sure := func(n, at int) bool {
			if !anchors[n].Found {
				return false
			} else if _, known := drifts[n]; !known {
				drifts[n] = sureUntil(stored, anchors[n:], changed)
			}
			return at <= drifts[n] && runeEnd(stored, at) == at
		}
		if p.Found = p.Start <= p.End && sure(from, p.Start) && sure(to, p.End); p.Found {
			places[i] = p
		}
	}
	return places
}

// sureUntil returns how far offsets can be counted on from the first anchor.
func sureUntil(stored string, anchors []anchor, changed bool) int {
	end := len(stored)
	if len(anchors) > 1 && anchors[1].Found {
		if end = anchors[1].Start; anchors[1].exact {
			return end
		}
	}
	from := min(anchors[0].resumes, end)
	if drift := driftPattern.FindStringIndex(stored[from:end]); changed && drift != nil {
		return from + drift[0]
	}
	return end
}

// follow appends an anchor for each edit, walking both texts together.
func follow(stored string, edits []detect.Finding, anchors []anchor) []anchor {
	if cut := strings.Index(stored, shortenedMark); cut >= 0 { // what follows it has moved by an unknown amount
		stored = stored[:cut]
	}
	for i, f := range edits {
		last := &anchors[len(anchors)-1]
		a := anchor{start: f.Start, end: f.End, resumes: lost}
		at, drifted := last.resumes+f.Start-last.end, false
		if last.resumes != lost && at <= len(stored) {
			a.Place, a.resumes = replacementAt(stored, at, f)
			a.exact = a.End > a.Start
			drifted = !a.exact && (!last.Found || driftPattern.MatchString(stored[last.resumes:at]))
			if drifted && a.Found { // a deletion leaves nothing to look for, but the next edit may
				a.Place = Place{}
			} else if drifted {
				a.Place, a.resumes = replacementAfter(stored, at, f)
			}
		}
		if !a.Found && !drifted && i > 0 && attack(f) && attack(edits[i-1]) { // only blanks lay between, so they were cut as one
			last.end = f.End
			continue
		}
		anchors = append(anchors, a)
	}
	return anchors
}

// replacementAt looks for a finding's replacement at an offset, and returns where the text goes on after it.
func replacementAt(stored string, at int, f detect.Finding) (p Place, resumes int) {
	const longestMask = 400 // bytes
	rest := stored[at:min(len(stored), at+longestMask)]
	if f.Kind != detect.KindPII && f.Kind != detect.KindSecret {
		if with := marker(f); strings.HasPrefix(rest, with) && runeEnd(stored, at) == at {
			return Place{at, at + len(with), true, true}, at + len(with)
		}
		return Place{}, lost
	}
	quote := "" // a number in JSON became a string
	if bare := strings.TrimLeft(rest, `\`); strings.HasPrefix(bare, `"`) {
		quote = rest[:len(rest)-len(bare)+1]
	}
	match := maskPattern.FindStringIndex(rest[len(quote):])
	if match == nil || runeEnd(stored, at) != at {
		return Place{}, lost
	}
	p = Place{at + len(quote), at + len(quote) + match[1], true, true}
	if resumes = p.End; strings.HasPrefix(stored[p.End:], quote) {
		resumes += len(quote)
	}
	return p, resumes
}

// replacementAfter looks further on, since escapes only make a text longer.
func replacementAfter(stored string, at int, f detect.Finding) (p Place, resumes int) {
	next := strings.IndexByte(stored[at:], '[')
	for ; next >= 0; next = strings.IndexByte(stored[at:], '[') {
		if at += next; stored[max(at-1, 0)] != '\\' {
			break
		}
		at++
	}
	if p, resumes = replacementAt(stored, at, f); next < 0 {
		return Place{}, lost
	}
	return p, resumes
}

// OnlyCut reports whether a finding has its span taken out, and never blocks its message.
func OnlyCut(f detect.Finding) bool { return nuisance(f) || f.Rule == ruleLink }
