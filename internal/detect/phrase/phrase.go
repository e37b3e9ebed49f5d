// Package phrase matches rules, written in a small pattern language, against the tokens of a text.
//
// A pattern is a sequence of terms that must occur in order inside one sentence:
//
//	word  忽略     literal text, in any case, width or spacing; a Chinese character or a mark is a token of its own
//	(a|b c|$d)     any one of the alternatives; groups nest
//	$name          any member of a word class
//	term?          an optional term; a Chinese word is optional as a whole
//	~N             up to N other tokens (at most MaxGap); not inside a group. Without it, terms are adjacent
//	^  $           the start of the sentence or of a line, and the end of the sentence, leading and trailing marks aside
//	#              any run of digits
//	\(             the mark itself, for any of ( ) | ? ~ $ ^ # \
//
// The signs ^, $ and # may stand alone as an alternative, as in (^|please|and) stop.
//
// One dictionary pass serves all the rules of a Set, and a rule is tried only on a sentence that holds its words.
// Time is linear in the text. What a match means is left to the caller.
package phrase

import (
	"errors"
	"fmt"
	"sync"
)

// MaxGap is the largest N in ~N.
const MaxGap = 64

// A Rule is a pattern and its exceptions, which are patterns too.
type Rule struct {
	// Name stands for the rule in compile errors.
	Name    string
	Pattern string
	// Unless cancels a match that it overlaps: "my" if it falls inside, "never ~1 ignore" if it leads into it.
	Unless []string
	// UnlessSentence cancels every match in a sentence where it occurs.
	UnlessSentence []string
}

// Classes maps the name of a word class to its alternatives, written as inside a group: "rules|system (prompt|text)".
type Classes map[string]string

// A Match is one occurrence of a rule.
type Match struct {
	Rule       int // index in the rules given to Compile
	From, To   int // tokens, To exclusive
	Start, End int // bytes
}

// A Set is a list of compiled rules. It is safe for concurrent use.
type Set struct {
	rules []program
	index index
	// gates holds, for each 64 rules, what each kind of phrase opens. Kind zero has the bits that no word has to
	// supply, those of rules with fewer than gateTerms terms.
	gates    [][]gate
	searches sync.Pool
}

type program struct {
	steps                  []step
	unless, unlessSentence [][]step
}

// A step is a term and the gap before it.
type step struct {
	*term
	gap      int32
	optional bool
}

// A gate covers 64 rules. Bit r of word i says that a sentence holds the i-th required term of rule r.
type gate [gateTerms]uint64

const gateTerms = 4

// Compile builds a Set. Its error lists every rule that is wrong.
func Compile(rules []Rule, classes Classes) (*Set, error) {
	c := compiler{classes: classes, members: map[string][]sequence{}, terms: map[string]*term{}, known: map[uint64]int{}, lineages: []lineage{{}}}
	programs := make([]program, len(rules))
	var errs []error
	for i, rule := range rules {
		var err error
		if programs[i], err = c.program(rule); err != nil {
			name := rule.Name
			if name == "" {
				name = fmt.Sprint(i + 1)
			}
			errs = append(errs, fmt.Errorf("rule %s: %w", name, err))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return c.link(programs), nil
}

// MustCompile is Compile for rules that are part of the program. It panics on an error.
func MustCompile(rules []Rule, classes Classes) *Set {
	set, err := Compile(rules, classes)
	if err != nil {
		panic(err)
	}
	return set
}
