package pii

import (
	"cmp"
	"slices"

	"weir/internal/detect"
)

// Merge sorts findings and joins those that overlap, in place. A joined finding spans all of its parts, so nothing
// that was flagged stays uncovered. It takes the type of a secret if there is one, since a secret must not reach the
// vault under a milder type; otherwise that of the longest part, and of the best-scored among equals. Findings that
// only touch stay apart.
func Merge(findings []detect.Finding) []detect.Finding {
	if len(findings) < 2 {
		return findings
	}
	slices.SortStableFunc(findings, func(a, b detect.Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := findings[:0]
	for i := 0; i < len(findings); {
		best, start, end := findings[i], findings[i].Start, findings[i].End
		for i++; i < len(findings) && findings[i].Start < end; i++ {
			end = max(end, findings[i].End)
			if outranks(&findings[i], &best) {
				best = findings[i]
			}
		}
		best.Start, best.End = start, end
		merged = append(merged, best)
	}
	return merged
}

func outranks(a, b *detect.Finding) bool {
	switch {
	case a.Shadow != b.Shadow:
		return b.Shadow
	case (a.Kind == detect.KindSecret) != (b.Kind == detect.KindSecret):
		return a.Kind == detect.KindSecret
	case a.End-a.Start != b.End-b.Start:
		return a.End-a.Start > b.End-b.Start
	}
	return a.Score > b.Score
}
