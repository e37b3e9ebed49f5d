package main

import (
	"fmt"
	"slices"

	"weir/internal/detect"
)

// A tally counts as the corpus's scorer does: a span is found when half of it is covered, and a finding is false
// when it touches no span.
type tally struct{ found, missed, wrong, kept, touched int }

func (t *tally) add(r row, findings []detect.Finding, counts func(typ string) bool, show bool) {
	overlap := func(s span, f detect.Finding) int { return max(0, min(s.End, f.End)-max(s.Start, f.Start)) }
	note := func(count *int, label string, start, end int) {
		if *count++; show && label != "" {
			fmt.Printf("  %s %q\n", label, r.Text[:start]+"«"+r.Text[start:end]+"»"+r.Text[end:])
		}
	}
	for _, s := range r.Spans {
		covered := 0
		for _, f := range findings {
			covered += overlap(s, f)
		}
		switch {
		case s.Type == lookAlike && covered == 0:
			t.kept++
		case s.Type == lookAlike:
			note(&t.touched, "masked", s.Start, s.End)
		case !counts(s.Type):
		case 2*covered >= s.End-s.Start:
			t.found++
		default:
			note(&t.missed, "missed", s.Start, s.End)
		}
	}
	for _, f := range findings {
		if slices.Contains(r.Labelled, f.Type) && !slices.ContainsFunc(r.Spans, func(s span) bool { return overlap(s, f) > 0 }) {
			note(&t.wrong, "false ", f.Start, f.End)
		}
	}
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
