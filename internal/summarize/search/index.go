// Package search ranks short English and Chinese documents against a query.
package search

import "weir/internal/detect"

// A Hit is a document that matches a query.
type Hit struct {
	Doc   int
	Score float32
	// Coverage is the share of the query's IDF weight that the document matches.
	Coverage float32
}

// An Index holds documents. The zero value is empty.
type Index struct{ n int }

// Add indexes text as document number Len().
func (x *Index) Add(*detect.Text) { x.n++ }

// Len returns the number of documents.
func (x *Index) Len() int { return x.n }

// Search appends the best documents to out.
func (x *Index) Search(_ *detect.Text, out []Hit) []Hit { return out }

// Terms appends the content terms of text to out.
func Terms(text *detect.Text, out []uint64) []uint64 {
	for _, token := range text.Tokens {
		out = append(out, token.Hash)
	}
	return out
}
