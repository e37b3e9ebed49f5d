package constraint

import (
	"cmp"
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

const (
	// MaxStatements is the most statements that one message gives.
	MaxStatements = 8
	// MaxBytes is the longest Text of a statement.
	MaxBytes = 300

	modelThreshold = 0.4
	dutyScore      = 0.5
	ruleScore      = 0.9
)

// An extraction is the state of one call to Extract.
type extraction struct {
	text       *detect.Text
	model      Model
	rules      []rule
	statements []Statement
	reread     int // bytes, in the search for cuts
}

// Extract returns the constraints that a user's message states or withdraws, in the message's order. When there
// are more than MaxStatements, it keeps health facts and then the highest scores. The model may be nil.
//
// Each Text shares memory with text.String, so clone one that outlives a large message.
func Extract(text *detect.Text, model Model) []Statement {
	book, tokens := finders(), text.Tokens
	e := extraction{text: text, model: model, rules: book.rules}
	var buffer [8]phrase.Match
	matches, fences := book.set.Find(text, buffer[:0]), fenced(text.String)
	pastedUntil, lead := 0, -1
	var to int
	for from := 0; from < len(tokens); from = to {
		start, limit := int(tokens[from].Start), len(text.String)
		for len(fences) > 0 && fences[0].from <= start {
			pastedUntil, fences = max(pastedUntil, fences[0].to), fences[1:]
		}
		if start < pastedUntil {
			limit = pastedUntil
		} else if len(fences) > 0 {
			limit = fences[0].from
		}
		to = sentenceEnd(tokens, from, limit)
		var own []phrase.Match
		own, matches = takeMatches(matches, span{from, to})
		if start < pastedUntil || tokens[from].First == '>' {
			continue
		}
		if i := e.indexOf(own, introduces); i >= 0 {
			to = own[i].To
			pastedUntil = documentEnd(text.String, own[i].End)
			own, _ = takeMatches(own, span{from, to})
		}
		if e.indexOf(own, leads) >= 0 && !slices.ContainsFunc(own, e.isStatement) {
			lead = from
			continue
		}
		e.readSentence(span{from, to}, lead, own)
		lead = -1
	}
	return strongest(e.statements)
}

// takeMatches splits off the matches that start before the end of s, and returns those that lie inside it.
func takeMatches(matches []phrase.Match, s span) (inside, rest []phrase.Match) {
	n := 0
	for n < len(matches) && matches[n].From < s.to {
		n++
	}
	return slices.DeleteFunc(matches[:n], func(m phrase.Match) bool { return m.From < s.from || m.To > s.to }), matches[n:]
}

func (e *extraction) indexOf(matches []phrase.Match, wanted effect) int {
	return slices.IndexFunc(matches, func(m phrase.Match) bool { return e.rules[m.Rule].effect == wanted })
}

func (e *extraction) isStatement(m phrase.Match) bool {
	effect := e.rules[m.Rule].effect
	return effect == states || effect == changes || effect == withdraws
}

// readSentence adds the statements of sentence s. Lead is where a "Scratch that." before it starts, or -1.
func (e *extraction) readSentence(s span, lead int, matches []phrase.Match) {
	tokens := e.text.Tokens[s.from:s.to]
	deep := tokens[0].Start > edgeBytes && len(e.text.String)-int(tokens[len(tokens)-1].End) > edgeBytes
	if deep && (len(matches) == 0 || !inFirstPerson(tokens)) {
		return
	}
	var score float32
	if e.model != nil {
		score = e.model(tokens)
	}
	if slices.ContainsFunc(matches, e.isStatement) || (lead >= 0 || e.indexOf(matches, statesValue) >= 0) && e.holdsValue(s) {
		if score = (1 + score) / 2; e.model == nil { // enough to count, and the model still ranks it
			score = ruleScore
		}
	}
	if e.indexOf(matches, requires) >= 0 {
		score = max(score, dutyScore)
	}
	if score < modelThreshold {
		return
	}
	for i, part := range e.split(s, matches) {
		if i == 0 && lead >= 0 && e.size(span{lead, part.to}) <= MaxBytes {
			part.from = lead
		}
		e.add(part.span, part.matches, score)
	}
}

// holdsValue reports whether s is a short remark with a value of some slot in it.
func (e *extraction) holdsValue(s span) bool {
	const longest = 24 // in tokens
	if s.to-s.from > longest {
		return false
	}
	r := read(e.text.Slice(s.from, s.to), "")
	defer r.release()
	return r.any(func(w *term) bool { return w.class == value })
}

func (e *extraction) add(s span, matches []phrase.Match, score float32) {
	if s = e.shorten(e.trim(s), matches); s.from == s.to {
		return
	}
	statement := Statement{Text: e.text.Slice(s.from, s.to), Kind: e.kindOf(s, matches), Score: score}
	if statement.Kind != KindHealth && e.indexOf(matches, withdraws) >= 0 {
		r := read(statement.Text, statement.Kind)
		statement.Withdraws = r.onlyWithdraws() || len(r.terms) == 0
		r.release()
	}
	if e.statements = append(e.statements, statement); len(e.statements) == 4*MaxStatements {
		e.statements = strongest(e.statements)
	}
}

// kindOf prefers health, then the first rule that states a constraint, then a hint, then any other rule.
func (e *extraction) kindOf(s span, matches []phrase.Match) string {
	stated, other := len(e.rules), len(e.rules)
	for _, m := range matches {
		if e.rules[m.Rule].effect == states {
			stated = min(stated, m.Rule)
		} else if e.rules[m.Rule].kind != "" {
			other = min(other, m.Rule)
		}
	}
	if stated < len(healthRules) {
		return KindHealth
	}
	book, hint := kinds(), ""
	var buffer [8]phrase.Match
	if found := book.set.Find(&detect.Text{String: e.text.String, Tokens: e.text.Tokens[s.from:s.to]}, buffer[:0]); len(found) > 0 {
		hint = book.rules[slices.MinFunc(found, func(a, b phrase.Match) int { return a.Rule - b.Rule }).Rule].kind
	}
	switch {
	case stated < len(e.rules) && hint != KindHealth:
		return e.rules[stated].kind
	case hint == "" && other < len(e.rules):
		return e.rules[other].kind
	default:
		return cmp.Or(hint, KindPreference)
	}
}

// strongest drops the weakest statements, the later first among equals, until MaxStatements are left.
func strongest(statements []Statement) []Statement {
	strength := func(s Statement) float32 {
		if s.Kind == KindHealth {
			return s.Score + 1
		}
		return s.Score
	}
	for len(statements) > MaxStatements {
		weakest := 0
		for i, s := range statements {
			if strength(s) <= strength(statements[weakest]) {
				weakest = i
			}
		}
		statements = slices.Delete(statements, weakest, weakest+1)
	}
	return statements
}
