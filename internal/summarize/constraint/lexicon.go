package constraint

import (
	_ "embed"
	"strings"
	"sync"

	"weir/internal/detect"
	"weir/internal/summarize/search"
)

//go:embed lexicon.txt
var lexiconSource string

// A role is what a phrase does in a statement. Its value is the name that lexicon.txt gives it.
type role string

const (
	roleDeterminer role = "determiner" // the next unknown word is probably what the statement is about
	roleModal      role = "modal"      // what comes before it in its clause is the subject
	roleLiking     role = "liking"     // tastes add up, where choices replace one another
	roleSelf       role = "self"
	rolePronoun    role = "pronoun"
	rolePerson     role = "person"

	roleAnd   role = "and"   // starts the next item of a list
	roleBreak role = "break" // starts a clause
	roleSo    role = "so"    // starts a clause that only explains the one before
	roleAlso  role = "also"  // the statement adds to earlier ones
	roleHedge role = "hedge" // the statement is too unsure to retire a health fact

	roleNot     role = "not"
	roleDeny    role = "deny" // a negation that can also deny a health fact
	roleAvoid   role = "avoid"
	roleAllergy role = "allergy"
	roleWaive   role = "waive" // a negation that lifts a requirement
	roleDrop    role = "drop"  // withdraws what its clause mentions
	roleCured   role = "cured" // the same, for a health fact
	roleAllow   role = "allow"
	roleReject  role = "reject" // what follows is the old value
	roleFrom    role = "from"
	roleSwitch  role = "switch" // says outright that something is replaced
	roleCue     role = "cue"    // hints that something has changed
	roleAny     role = "any"
	roleUpper   role = "upper"
	roleLower   role = "lower"

	roleValue     role = "value"
	roleOpen      role = "open"
	roleNames     role = "names"
	roleUnit      role = "unit"
	roleBefore    role = "before"
	roleNumeral   role = "numeral"
	roleThing     role = "thing"
	roleWord      role = "word"
	roleCondition role = "condition"
	roleExcludes  role = "excludes"
)

// The slots that the code treats specially. The others exist only in lexicon.txt.
const (
	slotAmount = "amount"
	slotClock  = "clock"
	slotDay    = "day"
	slotTime   = "time"
	slotName   = "name"
	slotParty  = "party"
	// slotNumber holds a number whose unit is not given.
	slotNumber = "number"
	facetItem  = "item"
	facetRate  = "rate"
)

// A sense is one meaning of a phrase.
type sense struct {
	role role
	slot string // or the facet of a thing
	id   uint64 // shared by the phrases of a group
}

type vocabulary struct {
	// written is tried before stemmed, so that "windows" and "window" can differ.
	written, stemmed detect.Dictionary[sense]
	excludes         map[uint64][]uint64
}

var lexicon = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{excludes: map[uint64][]uint64{}}
	for line := range strings.Lines(lexiconSource) {
		if head, groups, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			name, slot, _ := strings.Cut(head, " ")
			for group := range strings.SplitSeq(groups, " | ") {
				v.add(role(name), slot, strings.Fields(group))
			}
		}
	}
	return v
})

func (v *vocabulary) add(r role, slot string, phrases []string) {
	for _, p := range phrases {
		if r == roleExcludes {
			v.excludes[detect.Hash(slot)] = append(v.excludes[detect.Hash(slot)], detect.Hash(p))
			continue
		}
		text, s := detect.NewText(strings.ReplaceAll(p, "_", " ")), sense{r, slot, detect.Hash(phrases[0])}
		v.written.AddTokens(text.Tokens, s)
		if r.inflects() {
			v.stemmed.AddTokens(stems(text), s)
		}
	}
}

// inflects is false where another form means something else: "forgot" withdraws nothing.
func (r role) inflects() bool {
	switch r {
	case roleDrop, roleCured, roleCue, roleAllow, roleHedge, roleBefore, roleNumeral, roleNot, roleDeny:
		return false
	default:
		return true
	}
}

// stems returns the tokens of text with the hashes of their stems.
func stems(text *detect.Text) []detect.Token {
	tokens := append([]detect.Token(nil), text.Tokens...)
	for i := range tokens {
		tokens[i].Hash = search.Stem(text, i)
	}
	return tokens
}

// A lexeme is a phrase of a statement, or one token that the lexicon does not know.
type lexeme struct {
	detect.Token     // the first, stemmed
	size         int // in tokens
	senses       []sense
	placeholder  string // its type, if it is one
}

func (l *lexeme) sense(r role) (sense, bool) {
	for _, s := range l.senses {
		if s.role == r {
			return s, true
		}
	}
	return sense{}, false
}

func (l *lexeme) is(r role) bool {
	_, ok := l.sense(r)
	return ok
}

// unknown reports whether l means nothing where no number comes before it, like the 台 of 台灯.
func (l *lexeme) unknown() bool {
	return l.senses == nil || l.Kind == detect.Han && l.size == 1 && len(l.senses) == 1 && l.is(roleUnit)
}

// lex splits text into its longest known phrases.
func lex(text *detect.Text) []lexeme {
	v, stemmed := lexicon(), stems(text)
	lexemes := make([]lexeme, 0, len(stemmed))
	for i := 0; i < len(stemmed); {
		l := lexeme{Token: stemmed[i]}
		id, end := search.Placeholder(text.Tokens, i)
		if end > 0 {
			l.Hash, l.placeholder = id, text.Slice(i+1, end-3)
		} else {
			end, l.senses = v.written.Longest(text.Tokens, i)
			if stemEnd, senses := v.stemmed.Longest(stemmed, i); stemEnd > end {
				end, l.senses = stemEnd, senses
			}
		}
		l.size = max(1, end-i)
		lexemes, i = append(lexemes, l), i+l.size
	}
	return lexemes
}
