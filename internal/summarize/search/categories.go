package search

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
)

//go:embed categories.txt
var categoryTable string

// How much a related word counts, beside 1 for the word itself. A question tends to name the category and its
// answer a member, so that direction counts for more than the reverse.
const (
	synonymWeight  = 0.5
	memberWeight   = 0.35
	categoryWeight = 0.15
)

type relatedTerm struct {
	hash   uint64
	weight float32
}

// categories maps a term to its related terms, closest first.
var categories = sync.OnceValue(func() map[uint64][]relatedTerm {
	related := map[uint64][]relatedTerm{}
	link := func(from, to []uint64, weight float32) {
		for _, a := range from {
			for _, b := range to {
				if a != b {
					related[a] = append(related[a], relatedTerm{b, weight})
				}
			}
		}
	}
	for line := range strings.Lines(categoryTable) {
		if before, after, ok := strings.Cut(line, ":"); ok && line[0] != '#' {
			names, members := keyTerms(before), keyTerms(after)
			link(names, names, synonymWeight)
			link(names, members, memberWeight)
			link(members, names, categoryWeight)
		}
	}
	for _, terms := range related {
		slices.SortStableFunc(terms, func(a, b relatedTerm) int { return cmp.Compare(b.weight, a.weight) })
	}
	return related
})

// keyTerms returns one term for each word of a list. A Chinese word is stood for by its last bigram.
func keyTerms(list string) []uint64 {
	var keys []uint64
	for field := range strings.FieldsSeq(list) {
		var key term
		for t := range scan(detect.NewText(field)) {
			if t.form != character || key.hash == 0 {
				key = t
			}
		}
		if key.hash != 0 {
			keys = append(keys, key.hash)
		}
	}
	return keys
}
