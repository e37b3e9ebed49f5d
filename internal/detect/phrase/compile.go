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

// A lineage is a list of terms: those of its parent and one more. The first lineage is the empty list.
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

// link numbers the kinds of phrase, and builds the index and the gates from them.
func (c *compiler) link(rules []program) *Set {
	kinds := kind(1)
	for i, p := range c.phrases {
		l := &c.lineages[p.lineage]
		if l.kind == 0 {
			l.kind, kinds = kinds, kinds+1
		}
		c.phrases[i].kind = l.kind
	}
	for _, t := range c.terms {
		t.kinds = make([]uint64, kinds/64+1)
	}
	for _, own := range c.lineages {
		for l := own; own.kind != 0 && l.term != nil; l = c.lineages[l.parent] {
			l.term.kinds[own.kind/64] |= 1 << (own.kind % 64)
		}
	}
	set := &Set{rules: rules, index: newIndex(c.phrases, len(c.known))}
	for block := range slices.Chunk(rules, 64) {
		set.gates = append(set.gates, gatesOf(block, kinds))
	}
	return set
}

// gates reports whether a sentence without the step's words cannot match.
func (s step) gates() bool { return !s.optional && s.signs == 0 }

// gatesOf makes each rule wait for its last required terms: patterns tend to open with common words.
func gatesOf(rules []program, kinds kind) []gate {
	gates := make([]gate, kinds)
	for i, rule := range rules {
		used := 0
		for _, s := range slices.Backward(rule.steps) {
			if !s.gates() || used == gateTerms {
				continue
			}
			for k := range kinds {
				if s.has(k) {
					gates[k][used] |= 1 << i
				}
			}
			used++
		}
		for ; used < gateTerms; used++ {
			gates[0][used] |= 1 << i
		}
	}
	return gates
}
