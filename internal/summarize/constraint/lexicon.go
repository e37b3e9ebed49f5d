package constraint

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
	"weir/internal/summarize/search"
)

//go:embed lexicon.txt
var lexiconSource string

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
	v, stems := &vocabulary{excludes: map[uint64][]uint64{}}, new(stemmer)
	for line := range strings.Lines(lexiconSource) {
		if head, groups, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			name, slot, _ := strings.Cut(head, " ")
			for group := range strings.SplitSeq(groups, " | ") {
				v.add(roleNamed[name], slot, strings.Fields(group), stems)
			}
		}
	}
	return v
})

func (v *vocabulary) add(r role, slot string, phrases []string, stems *stemmer) {
	for _, p := range phrases {
		if r == roleExcludes {
			v.excludes[detect.Hash(slot)] = append(v.excludes[detect.Hash(slot)], detect.Hash(p))
			continue
		}
		text, s := detect.NewText(strings.ReplaceAll(p, "_", " ")), sense{r, slot, detect.Hash(phrases[0])}
		v.written.AddTokens(text.Tokens, s)
		if r.inflects() {
			v.stemmed.AddTokens(stems.appendStems(nil, text), s)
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

// A lexeme is a phrase of a statement, or one token that the lexicon does not know.
type lexeme struct {
	detect.Token     // the first, stemmed
	size         int // in tokens
	senses       []sense
	roles        uint64 // a bit for the role of each sense
	placeholder  string // its type, if it is one
}

func (l *lexeme) sense(r role) (sense, bool) {
	if !l.is(r) {
		return sense{}, false
	}
	return l.senses[slices.IndexFunc(l.senses, func(s sense) bool { return s.role == r })], true
}

func (l *lexeme) is(r role) bool { return l.roles&(1<<r) != 0 }

// unknown reports whether l means nothing where no number comes before it, like the 台 of 台灯.
func (l *lexeme) unknown() bool {
	return l.senses == nil || l.Kind == detect.Han && l.size == 1 && len(l.senses) == 1 && l.is(roleUnit)
}

// appendLexemes splits text into its longest known phrases.
func appendLexemes(lexemes []lexeme, text *detect.Text, stemmed []detect.Token) []lexeme {
	v := lexicon()
	for i := 0; i < len(stemmed); {
		lexemes = append(lexemes, lexeme{Token: stemmed[i]})
		l := &lexemes[len(lexemes)-1]
		id, end := search.Placeholder(text.Tokens, i)
		if end > 0 {
			l.Hash, l.placeholder = id, text.Slice(i+1, end-3)
		} else {
			end, l.senses = v.written.Longest(text.Tokens, i)
			if stemEnd, senses := v.stemmed.Longest(stemmed, i); stemEnd > end {
				end, l.senses = stemEnd, senses
			}
		}
		for i := range l.senses {
			l.roles |= 1 << l.senses[i].role
		}
		l.size = max(1, end-i)
		i += l.size
	}
	return lexemes
}
