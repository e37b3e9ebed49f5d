package search

import (
	"cmp"
	"slices"

	"weir/internal/detect"
)

const (
	// maxOwnTerms and maxRelatedTerms add up to 64, so that one word records which of them a document matches.
	maxOwnTerms     = 40
	maxRelatedTerms = 24
	// maxReadTerms bounds the terms looked up for a long query: half from its start, half from its end.
	maxReadTerms = 256

	characterWeight = 0.3
	// unseenBigramWeight discounts, in coverage, a bigram that no document has: most of those straddle two words.
	unseenBigramWeight = 0.3
	pairWeight         = 0.25
	// relatedCoverage is the part of a term's weight that a related word covers: "dog" half answers "pet".
	relatedCoverage = 0.5
)

// A query is the terms of a text that an index knows, weightiest first, followed by terms related to them.
type query struct {
	terms []queryTerm
	own   int // how many of terms the text itself has
	pairs []queryPair
	// weight is that of the text's terms, those in no document included.
	weight float32

	read    []term
	sources []queryTerm // the text's terms that have related ones
}

type queryTerm struct {
	hash     uint64
	postings []posting
	weight   float32
	// self and related are sets of places in query.terms. They are filled in for sources only.
	self, related uint64
}

type queryPair struct {
	terms       uint64 // the places of both words
	fingerprint uint16
	weight      float32
}

func (q *query) reset(x *Index, text *detect.Text) {
	*q = query{terms: q.terms[:0], pairs: q.pairs[:0], read: q.read[:0], sources: q.sources[:0]}
	for t := range scan(text) {
		q.read = append(q.read, t)
	}
	if len(q.read) > maxReadTerms {
		q.read = slices.Delete(q.read, maxReadTerms/2, len(q.read)-maxReadTerms/2)
	}
	for i, t := range q.read {
		if !slices.ContainsFunc(q.read[:i], func(seen term) bool { return seen.hash == t.hash }) {
			q.addOwn(x, t)
		}
	}
	slices.SortStableFunc(q.terms, byWeight)
	q.own = min(len(q.terms), maxOwnTerms)
	for _, unused := range q.terms[q.own:] {
		q.weight -= unused.weight
	}
	q.terms = q.terms[:q.own]
	q.addPairs()
	q.addRelated(x)
}

func byWeight(a, b queryTerm) int { return cmp.Compare(b.weight, a.weight) }

func (q *query) addOwn(x *Index, t term) {
	own := queryTerm{hash: t.hash, postings: x.postings.of(t.hash)}
	own.weight = x.idf(max(1, len(own.postings)))
	if t.form == character {
		own.weight *= characterWeight
	}
	hasRelated := len(categories()[t.hash]) > 0
	if hasRelated {
		q.sources = append(q.sources, own)
	}
	if len(own.postings) > 0 {
		q.terms = append(q.terms, own)
	} else if t.form == bigram && !hasRelated {
		own.weight *= unseenBigramWeight
	}
	q.weight += own.weight
}

// place returns the index of a term in q.terms, or -1.
func (q *query) place(hash uint64) int {
	return slices.IndexFunc(q.terms, func(t queryTerm) bool { return t.hash == hash })
}

func (q *query) addPairs() {
	for _, t := range q.read {
		if t.after == 0 || len(q.pairs) == maxOwnTerms {
			continue
		}
		if a, b := q.place(t.after), q.place(t.hash); a >= 0 && b >= 0 {
			pair := queryPair{1<<a | 1<<b, fingerprint(t.after, t.hash), pairWeight * (q.terms[a].weight + q.terms[b].weight) / 2}
			if !slices.Contains(q.pairs, pair) {
				q.pairs = append(q.pairs, pair)
			}
		}
	}
}

func (q *query) addRelated(x *Index) {
	slices.SortStableFunc(q.sources, byWeight)
	for i := range q.sources {
		source := &q.sources[i]
		if at := q.place(source.hash); at >= 0 {
			source.self = 1 << at
		}
		// Each source gets a share of the room, or one large category would crowd out the rest.
		room := q.own + maxRelatedTerms - len(q.terms)
		room = min(room, max(1, 2*room/(len(q.sources)-i+1)))
		for _, r := range categories()[source.hash] {
			if room == 0 {
				break
			}
			if list := x.postings.of(r.hash); len(list) > 0 && q.place(r.hash) < 0 {
				// A rare related word must not outweigh the word that was asked for.
				weight := r.weight * min(x.idf(len(list)), x.idf(len(source.postings)))
				source.related |= 1 << len(q.terms)
				q.terms = append(q.terms, queryTerm{hash: r.hash, postings: list, weight: weight})
				room--
			}
		}
	}
}

// coverage returns the share of the query's weight held by the terms at the matched places.
func (q *query) coverage(matched uint64) float32 {
	var covered float32
	for i := range q.own {
		if matched>>i&1 != 0 {
			covered += q.terms[i].weight
		}
	}
	for i := range q.sources {
		if s := &q.sources[i]; matched&s.self == 0 && matched&s.related != 0 {
			covered += relatedCoverage * s.weight
		}
	}
	return min(1, covered/q.weight)
}
