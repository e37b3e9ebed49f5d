package phrase

import "slices"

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
