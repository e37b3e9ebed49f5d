package pii

import (
	"regexp/syntax"
	"slices"
	"sync"
)

// A value is matched once for each place where it could end, and hostile text is full of such places. Package regexp
// takes up to a microsecond a match, so a shape is compiled on into a table that takes one step a character.

// shapeAlphabet is all that a value's chars can hold.
const shapeAlphabet = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// A shapeState is a set of places in a regular expression. The first state is the empty set, and the second the start.
type shapeState struct {
	next    ['Z' - '0' + 1]uint16
	matches bool
}

// matcher returns whether a whole value has a shape. It compiles on first use: most types never come up.
func matcher(shape string) func(chars []byte) bool {
	if shape == "" {
		return func([]byte) bool { return false }
	}
	compiled := sync.OnceValue(func() []shapeState { return compileShape(shape) })
	return func(chars []byte) bool {
		states, at := compiled(), uint16(1)
		for _, c := range chars {
			if at = states[at].next[c-'0']; at == 0 {
				return false
			}
		}
		return states[at].matches
	}
}

// compileShape is the subset construction. Shapes are built in, so a wrong one is a bug.
func compileShape(shape string) []shapeState {
	parsed, err := syntax.Parse(shape, syntax.Perl)
	if err != nil {
		panic(err)
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		panic(err)
	}
	sets := [][]rune{nil, reachable(program, uint32(program.Start), nil)}
	known := map[string]uint16{"": 0}
	var states []shapeState
	for len(states) < len(sets) {
		var state shapeState
		for _, c := range shapeAlphabet {
			var set []rune
			for _, place := range sets[len(states)] {
				if inst := &program.Inst[place]; inst.Op == syntax.InstMatch {
					state.matches = true
				} else if inst.MatchRune(c) {
					set = reachable(program, inst.Out, set)
				}
			}
			slices.Sort(set)
			if _, ok := known[string(set)]; !ok {
				known[string(set)], sets = uint16(len(sets)), append(sets, set)
			}
			state.next[c-'0'] = known[string(set)]
		}
		states = append(states, state)
	}
	return states
}

// reachable adds to a set the places that read a character or match, and that a place leads to without reading one.
func reachable(program *syntax.Prog, place uint32, set []rune) []rune {
	switch inst := &program.Inst[place]; {
	case inst.Op == syntax.InstAlt:
		return reachable(program, inst.Arg, reachable(program, inst.Out, set))
	case inst.Op == syntax.InstNop, inst.Op == syntax.InstCapture:
		return reachable(program, inst.Out, set)
	case slices.Contains(set, rune(place)):
		return set
	}
	return append(set, rune(place))
}
