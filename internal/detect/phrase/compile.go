package phrase

import (
	"errors"
	"fmt"
	"slices"

	"weir/internal/detect"
)

// A term is a set of phrases and signs, any one of which fills a place in a pattern.
type term struct {
	kinds []uint64 // a bit for each kind of phrase that fills it
	signs sign
}

func (t *term) has(k kind) bool { return t.kinds[k/64]>>(k%64)&1 != 0 }

type compiler struct {
	classes Classes
	members map[string][]sequence // expanded classes; nil while one is being expanded
	terms   map[string]*term      // by source, so that rules share them

	phrases  []spelling
	known    map[uint64]int // by the hash of a phrase or of its beginning: 1 + its index in phrases, or 0
	lineages []lineage
}

// A spelling is a phrase, and the index of the lineage of the terms that it fills.
type spelling struct {
	hashes  []uint64
	lineage int
	kind    kind // set by link
}

// A lineage is a list of terms: those of its parent and one more. The first is the empty list. Phrases that fill the
// same terms end up with the same lineage, which becomes their kind.
type lineage struct {
	parent int
	term   *term
	kind   kind
}

func (c *compiler) program(rule Rule) (program, error) {
	steps, err := c.steps(rule.Pattern)
	if err != nil {
		return program{}, err
	}
	if !slices.ContainsFunc(steps, step.gates) {
		err = errors.New("the pattern needs a required term made of words, without ^, $ or #")
	}
	unless, unlessErr := c.exceptions(rule.Unless)
	unlessSentence, sentenceErr := c.exceptions(rule.UnlessSentence)
	return program{steps, unless, unlessSentence}, errors.Join(err, unlessErr, sentenceErr)
}

func (c *compiler) exceptions(patterns []string) ([][]step, error) {
	all := make([][]step, len(patterns))
	for i, pattern := range patterns {
		var err error
		if all[i], err = c.steps(pattern); err != nil {
			return nil, fmt.Errorf("unless: %w", err)
		}
	}
	return all, nil
}

func (c *compiler) term(source string, alternatives []sequence) *term {
	t := new(term)
	c.terms[source] = t
	children := map[int]int{}
	for _, alternative := range alternatives {
		if t.signs |= alternative.sign; len(alternative.hashes) == 0 {
			continue
		}
		p := c.spelling(alternative.hashes)
		if c.lineages[p.lineage].term == t {
			continue
		}
		if children[p.lineage] == 0 {
			children[p.lineage], c.lineages = len(c.lineages), append(c.lineages, lineage{parent: p.lineage, term: t})
		}
		p.lineage = children[p.lineage]
	}
	return t
}

func (c *compiler) spelling(hashes []uint64) *spelling {
	var key uint64
	for _, hash := range hashes {
		key = detect.Mix(key, hash)
		c.known[key] += 0 // a beginning needs a slot too
	}
	if c.known[key] == 0 {
		c.phrases = append(c.phrases, spelling{hashes: hashes})
		c.known[key] = len(c.phrases)
	}
	return &c.phrases[c.known[key]-1]
}
