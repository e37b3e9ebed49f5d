package search

import (
	"math"
	"slices"
	"sync"

	"weir/internal/detect"
)

// A Hit is a document that matches a query.
type Hit struct {
	Doc   int
	Score float32
	// Coverage is the share of the query's IDF weight that the document matches. Words that no document has count
	// against it, and a related word covers half of the word that it stands for.
	Coverage float32
}

const (
	// MaxHits is the most hits that a search returns.
	MaxHits = 256

	// A search reads the newest postings of each term, rarest term first, within these bounds. Older postings
	// still count for the documents that other terms bring in.
	maxPostingsPerTerm = 128
	maxPostings        = 512

	// BM25's parameters, at Anserini's defaults, which suit short passages.
	saturation   = 0.9
	lengthImpact = 0.4
)

// A ranking is the working memory of one search.
type ranking struct {
	query
	index         *Index
	lengthPenalty float32 // for each term of a document
	tallies       []tally // by document, and all zero between searches so that none has to clear them all
	touched       []int
	order         []rank
	unread        [maxOwnTerms + maxRelatedTerms][]posting
}

type tally struct {
	score   float32
	matched uint64 // places in query.terms
}

// A rank is a score above a document number. Positive floats sort as their bits do, and ties go to the newer.
type rank uint64

func rankOf(score float32, doc int) rank { return rank(math.Float32bits(score))<<32 | rank(doc) }
func (r rank) doc() int                  { return int(uint32(r)) }

var rankings = sync.Pool{New: func() any { return new(ranking) }}

// Search appends to out the documents that best match query, best first and at most MaxHits. Of two documents
// with the same score the newer comes first.
func (x *Index) Search(query *detect.Text, out []Hit) []Hit {
	if x.postings.used == 0 {
		return out
	}
	r, _ := rankings.Get().(*ranking)
	defer rankings.Put(r)
	r.index, r.lengthPenalty = x, lengthImpact*float32(x.Len())/float32(max(1, x.totalLength))
	if len(r.tallies) < x.Len() {
		r.tallies = make([]tally, 2*x.Len())
	}
	r.reset(x, query)
	r.gather()
	r.order = r.order[:0]
	for _, doc := range r.touched {
		r.order = append(r.order, rankOf(r.tallies[doc].score, doc))
	}
	best := highest(r.order, MaxHits)
	for i, candidate := range best {
		best[i] = rankOf(r.complete(candidate.doc()), candidate.doc())
	}
	slices.Sort(best)
	for _, b := range slices.Backward(best) {
		t := r.tallies[b.doc()]
		out = append(out, Hit{b.doc(), t.score, r.coverage(t.matched)})
	}
	for _, doc := range r.touched {
		r.tallies[doc] = tally{}
	}
	return out
}

// gather scores the postings that the bounds allow, and sets the others aside.
func (r *ranking) gather() {
	r.touched = r.touched[:0]
	left := maxPostings
	for i, t := range r.terms {
		skipped := len(t.postings) - min(len(t.postings), maxPostingsPerTerm, left)
		left -= len(t.postings) - skipped
		r.unread[i] = t.postings[:skipped]
		for _, p := range t.postings[skipped:] {
			if r.tallies[p.doc()].matched == 0 {
				r.touched = append(r.touched, p.doc())
			}
			r.credit(i, p)
		}
	}
}

func (r *ranking) credit(place int, p posting) {
	count, length := float32(p.count()), float32(r.index.documents[p.doc()].length)
	t := &r.tallies[p.doc()]
	t.score += r.terms[place].weight * count * (saturation + 1) / (count + saturation*(1-lengthImpact+r.lengthPenalty*length))
	t.matched |= 1 << place
}

// complete adds what gather left out of a document's score, and returns the score.
func (r *ranking) complete(doc int) float32 {
	for i, list := range r.unread[:len(r.terms)] {
		if len(list) == 0 || list[len(list)-1].doc() < doc {
			continue
		}
		if p := seek(list, doc); p.doc() == doc {
			r.credit(i, p)
		}
	}
	t := &r.tallies[doc]
	for _, pair := range r.pairs {
		if t.matched&pair.terms == pair.terms && r.index.hasPair(doc, pair.fingerprint) {
			t.score += pair.weight
		}
	}
	return t.score
}

// highest moves the n highest of some distinct ranks to the front, in no order, and returns them. It is quickselect.
func highest(ranks []rank, n int) []rank {
	if len(ranks) <= n {
		return ranks
	}
	for low, high := 0, len(ranks)-1; low < high; {
		middle := (low + high) / 2
		ranks[middle], ranks[high] = ranks[high], ranks[middle]
		split := low
		for i := low; i <= high; i++ {
			if ranks[i] >= ranks[high] {
				ranks[i], ranks[split] = ranks[split], ranks[i]
				split++
			}
		}
		if split <= n {
			low = split
		} else {
			high = split - 2
		}
	}
	return ranks[:n]
}
