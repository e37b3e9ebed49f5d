package pii

import (
	"slices"
	"strings"

	"weir/internal/detect"
)

// placeholderAt returns the length of the [TYPE] or [TYPE_n] that s starts with, or zero. Only a known type and a
// short number count: otherwise brackets would let a text exempt a real value.
func placeholderAt(s string, ownTypes map[string]bool) int {
	const longest, longestNumber = 72, 6
	end := strings.IndexByte(s[:min(len(s), longest)], ']')
	if end < 2 || s[0] != '[' {
		return 0
	}
	known := func(typ string) bool { return builtIn().byType[typ] != nil || ownTypes[typ] }
	name := s[1:end]
	stem := strings.TrimRight(name, digits)
	if typ, numbered := strings.CutSuffix(stem, "_"); known(name) || numbered && len(name)-len(stem) <= longestNumber && known(typ) {
		return end + 1
	}
	return 0
}

// sparePlaceholders cuts existing placeholders out of out[from:], so that masking twice changes nothing.
func (d *Detector) sparePlaceholders(s string, out []detect.Finding, from int) []detect.Finding {
	var spans [][2]int
	for at := range len(s) {
		if s[at] != '[' {
			continue
		}
		if size := placeholderAt(s[at:], d.types); size > 0 {
			spans = append(spans, [2]int{at, at + size})
		}
	}
	if spans == nil {
		return out
	}
	findings := slices.Clone(Merge(out[from:]))
	out = out[:from]
	keep := func(f detect.Finding, start, end int) {
		if start >= end || !strings.ContainsFunc(s[start:end], isAlphanumeric) {
			return
		}
		if start != f.Start {
			start = end - len(strings.TrimLeft(s[start:end], " ,"))
		}
		if end != f.End {
			end = start + len(strings.TrimRight(s[start:end], " ,"))
		}
		f.Start, f.End = start, end
		out = append(out, f)
	}
	for _, f := range findings {
		for len(spans) > 0 && spans[0][1] <= f.Start {
			spans = spans[1:]
		}
		if len(spans) == 0 || spans[0][0] >= f.End {
			out = append(out, f)
			continue
		}
		start := f.Start
		for i := 0; i < len(spans) && spans[i][0] < f.End; i++ {
			keep(f, start, spans[i][0])
			start = spans[i][1]
		}
		keep(f, start, f.End)
	}
	return out
}
