package phrase

import (
	"errors"
	"fmt"
	"slices"

	"weir/internal/detect"
)

// A term is a set of phrases and signs, any one of which fills a place in a pattern.
type term struct {
	id      int32
	entries []int32
	signs   sign
}

type compiler struct {
	set     *Set
	classes Classes
	members map[string][]sequence // expanded classes; nil while one is being expanded
	terms   map[string]*term      // by source, so that rules share them
	entries map[uint64]int32      // by the hash of the phrase
}

func (c *compiler) add(index int, rule Rule) error {
	steps, err := c.steps(rule.Pattern)
	if err != nil {
		return err
	}
	unless, unlessErr := c.exceptions(rule.Unless)
	unlessSentence, sentenceErr := c.exceptions(rule.UnlessSentence)
	c.set.rules[index] = program{steps, unless, unlessSentence}
	return errors.Join(c.gate(index, steps), unlessErr, sentenceErr)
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

// gate makes the rule wait for its last required terms: patterns tend to open with common words.
func (c *compiler) gate(index int, steps []step) error {
	block, bit, used := index/64, uint64(1)<<(index%64), 0
	for _, s := range slices.Backward(steps) {
		if s.optional || s.signs != 0 || used == gateTerms {
			continue
		}
		for _, i := range s.entries {
			e := &c.set.entries[i]
			if e.gates == nil {
				e.gates = make([]gate, len(c.set.waived))
			}
			e.gates[block][used] |= bit
		}
		used++
	}
	if used == 0 {
		return errors.New("the pattern needs a required term made of words, without ^, $ or #")
	}
	for ; used < gateTerms; used++ {
		c.set.waived[block][used] |= bit
	}
	return nil
}

func (c *compiler) term(source string, alternatives []sequence) *term {
	t := &term{id: int32(len(c.terms))}
	c.terms[source] = t
	var tokens []detect.Token
	for _, alternative := range alternatives {
		if t.signs |= alternative.sign; len(alternative.hashes) == 0 {
			continue
		}
		var key uint64
		tokens = tokens[:0]
		for _, hash := range alternative.hashes {
			key, tokens = detect.Mix(key, hash), append(tokens, detect.Token{Hash: hash})
		}
		i, known := c.entries[key]
		if !known {
			i = int32(len(c.set.entries))
			c.entries[key], c.set.entries = i, append(c.set.entries, entry{})
			c.set.dictionary.AddTokens(tokens, i)
		}
		if e := &c.set.entries[i]; !slices.Contains(e.terms, t.id) {
			e.terms, t.entries = append(e.terms, t.id), append(t.entries, i)
		}
	}
	return t
}
