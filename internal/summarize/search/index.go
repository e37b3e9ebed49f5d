// Package search ranks short English and Chinese documents against a query, by BM25. It serves the recall of old
// turns and of knowledge passages.
//
// An Index keeps hashes and counts, never text. A search reads a bounded number of postings, so its cost has a
// ceiling that does not depend on the number of documents, and the same documents and query give the same hits.
// Whether a hit is good enough to use is left to the caller.
package search

import (
	"math"
	"slices"

	"weir/internal/detect"
)

// An Index holds documents, numbered from 0 in the order added. The zero value is empty. Any number of goroutines
// may search it while none adds to it.
type Index struct {
	postings    postings
	documents   []document
	totalLength int
	// pairs holds the fingerprints of each document's adjacent words, sorted. Most pairs occur once, and as terms
	// they would take ten times the room.
	pairs []uint16
}

type document struct {
	length   uint32 // in terms
	pairsEnd uint32 // in Index.pairs
}

// Len returns the number of documents.
func (x *Index) Len() int { return len(x.documents) }

// Add indexes text as document number Len(). Documents after the first 16 million are counted but never found.
func (x *Index) Add(text *detect.Text) {
	doc, firstPair, length := len(x.documents), len(x.pairs), 0
	for t := range scan(text) {
		if doc > maxDoc {
			break
		}
		x.postings.add(t.hash, doc)
		if t.form != character {
			length++
		}
		if t.after != 0 {
			x.pairs = append(x.pairs, fingerprint(t.after, t.hash))
		}
	}
	slices.Sort(x.pairs[firstPair:])
	x.pairs = x.pairs[:firstPair+len(slices.Compact(x.pairs[firstPair:]))]
	x.documents = append(x.documents, document{uint32(length), uint32(len(x.pairs))})
	x.totalLength += length
}

func fingerprint(first, second uint64) uint16 { return uint16(detect.Mix(first, second)) }

func (x *Index) hasPair(doc int, pair uint16) bool {
	var start uint32
	if doc > 0 {
		start = x.documents[doc-1].pairsEnd
	}
	_, found := slices.BinarySearch(x.pairs[start:x.documents[doc].pairsEnd], pair)
	return found
}

// idf is Lucene's form of the inverse document frequency, which stays positive for the commonest term.
func (x *Index) idf(documents int) float32 {
	return float32(math.Log(float64(x.Len()+1) / (float64(documents) + 0.5)))
}
