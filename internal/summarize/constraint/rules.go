package constraint

import (
	"slices"
	"sync"

	"weir/internal/detect/phrase"
)

// A rule recognises one way of stating a constraint.
type rule struct {
	kind, pattern          string
	unless, unlessSentence []string
	effect                 effect
	// hits and misses are sentences that the tests check the pattern against.
	hits, misses []string
}

// An effect is what a match means for its sentence.
type effect uint8

const (
	states      effect = iota // the sentence is a constraint
	statesValue               // it is one if it holds a value of some slot
	changes                   // it is one, of its own kind only if no other rule has a better
	withdraws                 // it cancels an earlier constraint, and may state none
	hints                     // it has the rule's kind, if something else makes it a constraint
	leads                     // it announces a change that the next sentence makes
	introduces                // a pasted document follows
	requires                  // it is a constraint, and the model alone ranks it
	retracts                  // it takes back what was just said, without naming it
	extends                   // it adds to what was said
)

// A rulebook holds rules in the order in which they decide a statement's kind.
type rulebook struct {
	rules []rule
	set   *phrase.Set
}

func newRulebook(groups ...[]rule) *rulebook {
	b := &rulebook{rules: slices.Concat(groups...)}
	patterns := make([]phrase.Rule, len(b.rules))
	for i, r := range b.rules {
		patterns[i] = phrase.Rule{Name: r.pattern, Pattern: r.pattern, Unless: r.unless, UnlessSentence: r.unlessSentence}
	}
	b.set = phrase.MustCompile(patterns, classes)
	return b
}

var (
	// finders run on every message.
	finders = sync.OnceValue(func() *rulebook {
		return newRulebook(healthRules, limitRules, wishRules, changeRules, dutyRules, documentRules)
	})
	// kinds run only on statements, so their common words cost other messages nothing.
	kinds = sync.OnceValue(func() *rulebook { return newRulebook(kindHints) })
	// revisions run on short messages in a session that has constraints.
	revisions = sync.OnceValue(func() *rulebook { return newRulebook(revisionRules) })
	// noRevision matches questions without their mark, thanks, and text that is handed over to be worked on.
	noRevision = sync.OnceValue(func() *rulebook {
		return newRulebook(signs(hints, nil, `^ $ask`, `(吗|怎么|为什么|是不是|多少钱)`, `^ (thanks|thank you|谢谢) ~6 $`), documentRules)
	})
)

// Exceptions that many rules share.
var (
	question   = []string{`^ $ask ~40 \?`, `$wen`}
	imagined   = []string{`(if|whether|suppose|imagine|pretend|wish) ~2 $who`, `(如果|假如|要是|假设|万一) ~6 (过敏|$bing)`}
	pastOrTold = []string{`(used to|when i was|小时候|以前|听说|据说)`}
)
