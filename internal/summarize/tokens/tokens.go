// Package tokens counts the tokens of a text under OpenAI's o200k_base and
// cl100k_base encodings, exactly, in linear time and without allocating.
//
// A text is cut into pieces as the encoding's regular expression would cut it
// (split.go). Most pieces are one token (vocabulary.go); the rest are
// byte-pair encoded (bpe.go).
//
// Special tokens such as <|endoftext|> are ordinary text, and a byte of invalid
// UTF-8 is a symbol. A chat format's per-message overhead is left to the caller.
package tokens

import (
	_ "embed"
	"sync"
)

//go:generate go run generate.go

var (
	//go:embed o200k.bin
	o200kMerges string
	//go:embed cl100k.bin
	cl100kMerges string

	o200k  = lazy(o200kMerges, true)
	cl100k = lazy(cl100kMerges, false)
)

// Encoding counts tokens. Goroutines may share it.
type Encoding struct {
	vocabulary *vocabulary
	splitter   splitter
}

// Get returns the encoding named "o200k" or "cl100k". The first call for a
// name builds its tables.
func Get(name string) (*Encoding, bool) {
	switch name {
	case "o200k":
		return o200k(), true
	case "cl100k":
		return cl100k(), true
	}
	return nil, false
}

func lazy(merges string, cased bool) func() *Encoding {
	return sync.OnceValue(func() *Encoding {
		return &Encoding{newVocabulary(merges), splitter{classes(), cased}}
	})
}

// Count returns the number of tokens in text.
func (e *Encoding) Count(text string) int {
	// Pieces are looked up some at a time, so that their cache misses overlap.
	var pieces [16]struct {
		text  string
		at    uint32
		key   slot
		first uint32
	}
	v, count := e.vocabulary, 0
	for text != "" {
		n := 0
		for n < len(pieces) && text != "" {
			size := e.splitter.next(text)
			if size == 1 {
				count++
			} else {
				pieces[n].text = text[:size]
				pieces[n].at, pieces[n].key = locate(text[:size])
				n++
			}
			text = text[size:]
		}
		for i := range pieces[:n] {
			pieces[i].first = v.slots[pieces[i].at].meta
		}
		for i := range pieces[:n] {
			if p := &pieces[i]; p.first != 0 && len(p.text) <= maxTokenSize && v.probe(p.text, p.at, p.key) != noToken {
				count++
			} else {
				count += v.count(p.text)
			}
		}
	}
	return count
}
