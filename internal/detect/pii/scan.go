package pii

import (
	"sync"

	"weir/internal/detect"
)

// Scores say what a finding rests on. Every finding is meant to be acted on.
const (
	scorePlausible = 0.6  // its shape alone
	scoreCued      = 0.85 // a cue, or a distinctive shape
	scoreCertain   = 1    // a checksum as well, or a shape that nothing else has
)

// A cue is the latest phrase that says what kind of value may follow.
type cue struct {
	senses   []sense // nil when there is no cue
	strength strength
	distance int  // from the phrase: two for a word, one for any other token
	tight    bool // nothing but fillers has followed
	linked   bool // the latest word was "is", ":" or the like
	assigned bool // ":" or "=" has followed, so the cue is a key
	listed   int  // the length of the value that it last applied to, since more of a list may follow
	opening  byte // and its first character
	standing bool // it is the previous turn's question, which holds throughout a short reply
}

// reach is the distance at which a cue lapses: "the phone number of the hotel in the city centre is".
const reach = 18

var anyIdentifier = []sense{{role: protects}}

func (c *cue) is(r role) bool { return c.senses != nil && c.senses[0].role == r }

// direct reports whether the cue vouches for whatever comes next.
func (c *cue) direct() bool { return c.tight && c.strength == strong && c.listed == 0 }

func (c *cue) namesType(typ string) bool {
	return c.is(names) && c.senses[0].recogniser.typ == typ
}

// phrase returns the words of the cue, as the tables spell them.
func (c *cue) phrase() string { return c.senses[0].phrase }

// phraseIf returns the phrase if a finding needed it, and otherwise "".
func (c *cue) phraseIf(needed bool) string {
	if needed {
		return c.phrase()
	}
	return ""
}

// A scan is one pass over one text.
type scan struct {
	*lexicon
	text   string
	tokens []detect.Token
	out    []detect.Finding
	keyed  bool // the text is a JSON value
	cue    cue
	value  value
	// colonsUntil is the byte up to which IPv6 has been ruled out.
	colonsUntil int
	// keys outlives the text, since the same few keys come with most JSON values.
	keys [1024]knownKey
}

var scans = sync.Pool{New: func() any { return new(scan) }}

func newScan(text *detect.Text, out []detect.Finding) *scan {
	s := scans.Get().(*scan)
	s.lexicon, s.text, s.tokens, s.out = builtIn(), text.String, text.Tokens, out
	s.keyed, s.cue, s.colonsUntil = false, cue{}, 0
	return s
}

// finish returns the findings and gives the scan up.
func (s *scan) finish() []detect.Finding {
	out := s.out
	s.text, s.tokens, s.out = "", nil, nil
	scans.Put(s)
	return out
}

// run visits the tokens. Each step, like each reader that it calls, returns the token to go on from; a reader that
// finds nothing returns zero.
func (s *scan) run() {
	for i := 0; i < len(s.tokens); {
		if s.cue.senses == nil {
			if i = s.skipIdle(i); i == len(s.tokens) {
				break
			}
		} else if next := s.followCue(i); next > 0 {
			i = next
			continue
		}
		switch s.tokens[i].Kind {
		case detect.Word:
			i = s.word(i)
		case detect.Number:
			i = s.number(i)
		case detect.Han:
			i = s.han(i)
		default:
			i = s.mark(i)
		}
	}
}

// followCue lets the cue's own readers try token i before anything else, since a password may look like anything.
func (s *scan) followCue(i int) int {
	if i > 0 && s.tokens[i].Is(detect.LineBefore) && !s.cue.standing && (!s.cue.tight || !s.cue.linked && s.cue.listed == 0) {
		s.cue = cue{}
	}
	if !s.cue.is(names) {
		return 0
	}
	for _, sense := range s.cue.senses {
		r := sense.recogniser
		if r.read == nil {
			continue
		}
		if start, end := r.read(s, i); start < end {
			s.cue = cue{}
			return s.emitFrom(i, r, scoreCued, sense.phrase, start, end)
		}
	}
	return 0
}

// longWord is the length from which letters alone may be a key.
const longWord = 16

func (s *scan) word(i int) int {
	t := &s.tokens[i]
	compound := s.glued(i+1) && (s.tokens[i+1].Kind == detect.Number || oneOf(s.tokens[i+1].First, "-_.:"))
	if (compound || t.Length >= longWord) && !s.continuesWord(i) {
		if next := s.credential(i); next > 0 {
			return next
		}
	}
	if s.glued(i+1) && (s.tokens[i+1].Kind == detect.Number || s.tokens[i+1].Kind == detect.Punct && s.glued(i+2) && s.at(i+2).Kind != detect.Han) {
		if next := max(s.bracketedID(i), s.loosePassword(i)); next > 0 {
			return next
		}
	}
	if t.Length >= 3 && s.smallNumber(i+1) && monthNames.has(t.Hash) {
		if next := s.uncuedBirthDate(i); next > 0 {
			return next
		}
	}
	if s.mayBeStrippedEmail(t) {
		s.strippedEmail(i)
	}
	end, senses := s.phrases.Longest(s.tokens, i)
	pairs := t.Length == 2 && s.joins(i+1, ":-") && s.at(i+2).Length <= 2 // ac-de-48 is no account
	prefix := t.Length == 2 && compound && s.cue.is(names) && s.cue.tight && s.cue.listed == 0 && senses != nil && senses[0].strength == weak &&
		s.tokens[i+1].Kind == detect.Number // "plate PO12 ABC" is no purchase order
	if senses != nil && senses[0].role <= protects && !prefix && !pairs && s.applies(senses, i, end) {
		return end
	}
	if (compound || !t.Is(detect.Lower) || s.cue.tight) && s.startsCode(i) {
		if next := s.weigh(i); next > 0 {
			return next
		}
	}
	if senses == nil && t.Is(detect.InnerCapital) && s.isKey(i+1) {
		if s.cue = s.cachedKeyCue(s.slice(i, i+1)); s.cue.senses != nil {
			s.cue.assigned = false
			return i + 1
		}
	}
	return s.phrase(i, end, senses)
}

func (s *scan) number(i int) int {
	if s.continuesWord(i) && !s.cue.tight {
		s.pass(1)
		return i + 1
	}
	if next := s.ipv4(i); next > 0 {
		return next
	}
	if s.glued(i+1) && s.tokens[i+1].Kind != detect.Han {
		if next := s.numberedCredential(i); next > 0 {
			return next
		}
		if next := max(s.bracketedID(i), s.loosePassword(i)); next > 0 {
			return next
		}
	}
	if next := s.uncuedBirthDate(i); next > 0 {
		return next
	}
	if s.cue.senses != nil && s.tokens[i].Length <= 2 {
		if end, senses := s.phrases.Longest(s.tokens, i); senses != nil {
			return s.phrase(i, end, senses)
		}
	}
	if next := s.weigh(i); next > 0 {
		return next
	}
	s.pass(2)
	// A row of small numbers that is no value as a whole is a table or a sequence, and neither is any part of it.
	for s.smallNumber(i) && s.smallNumber(i+1) && s.smallNumber(i+2) {
		i++
	}
	return i + 1
}

func (s *scan) han(i int) int {
	if s.at(i+1).Kind == detect.Word {
		if next := s.chinesePlate(i); next > 0 {
			return next
		}
	}
	if first := s.tokens[i].First; numeral(first) != 0 || first == '十' {
		if next := s.uncuedBirthDate(i); next > 0 {
			return next
		}
		if next := s.spoken(i); next > 0 {
			return next
		}
	}
	end, senses := s.phrases.Longest(s.tokens, i)
	if senses != nil && senses[0].role <= protects && s.applies(senses, i, end) {
		return end
	}
	return s.phrase(i, end, senses)
}

// applies makes a naming or protecting phrase the cue, if it should be.
func (s *scan) applies(senses []sense, from, end int) bool {
	first, c := &senses[0], &s.cue
	if first.keyOnly && !s.isKey(end) {
		return false
	}
	if c.is(protects) && c.tight && c.strength > faint && s.at(from).Hash == id { // "train ID number"
		c.strength = strong
		return true
	}
	// In "the phone number on the order is" and "the password for my account is", the first cue is the subject.
	if first.strength == weak && c.is(names) && c.strength == strong && c.listed == 0 && !c.assigned && !c.standing &&
		c.distance <= reach/2 && !s.isKey(end) && !s.hasRole(end, numbers) && s.at(end).Kind != detect.Number {
		return false
	}
	*c = cue{senses: senses, strength: first.strength, tight: true}
	if c.namesType(typePassword) {
		s.passwordBefore(from)
	}
	return true
}

// phrase handles the words that start neither a value nor a cue.
func (s *scan) phrase(i, end int, senses []sense) int {
	c := &s.cue
	if senses == nil || senses[0].role <= protects {
		s.pass(s.weightOf(i))
		return i + 1
	}
	switch senses[0].role {
	case cancels:
		*c = cue{}
	case links:
		c.linked = true
	case numbers:
		if c.tight && c.strength == weak {
			c.strength = strong
		}
	case identifies:
		if c.tight && c.is(protects) && c.strength > faint {
			c.strength = strong
		} else if !c.direct() {
			*c = cue{senses: anyIdentifier, tight: true}
		}
	case spellsAt:
		return max(end, s.spokenEmail(i, end))
	case spellsDigit:
		if next := s.spoken(i); next > 0 {
			return next
		}
		s.pass(2)
	default:
		// "My password is the same" says no password, though "the" may come before one.
		c.linked = false
		// Protection must not stretch over "the order and my", or a value would leak.
		if !c.tight || c.is(protects) && c.listed == 0 {
			s.pass(s.weightOf(i))
		}
	}
	return end
}

func (s *scan) mark(i int) int {
	c, next := &s.cue, 0
	switch t := &s.tokens[i]; t.First {
	case '@':
		next = s.email(i)
		s.pass(1)
	case '+', '(':
		if s.at(i+1).Kind == detect.Number || s.isMark(i+1, "+") {
			next = s.weigh(i)
		}
	case '[':
		if size := placeholderAt(s.text[t.Start:], nil); size > 0 {
			*c, next = cue{}, s.tokenAt(i, int(t.Start)+size)
		}
	case ':':
		next = max(s.connectionString(i), s.ipv6(i))
		s.assign()
	case '=':
		s.assign()
	case '-':
		next = s.privateKey(i)
	case '#':
		return s.phrase(i, i+1, numberSign)
	case ',', ';', '、':
		if !c.tight && c.is(names) {
			s.endClause()
		} else if c.listed == 0 && (c.strength < strong || c.assigned || c.is(protects)) {
			s.pass(1)
		}
	case '.':
		if !s.glued(i+1) && (s.at(i-1).Length > 3 || c.is(protects) && s.at(i+1).Is(detect.Lower)) && !c.standing { // not the dot of "no." or "tel."
			*c = cue{}
		}
	case '。', '!', '?', '}':
		if !c.standing {
			*c = cue{}
		}
	case '\'', '"', '`', '_', ')', '/', '*', '>', '|', '—', '「', '【', '】':
	default:
		s.pass(1)
	}
	return max(next, i+1)
}

var (
	numberSign = []sense{{role: numbers}}
	id         = detect.Hash("id")
)

func (s *scan) assign() {
	c := &s.cue
	c.linked = true
	if c.tight && c.listed == 0 {
		c.assigned = true
		if c.strength == weak {
			c.strength = strong
		}
	}
}

// endClause weakens a cue whose own clause held no value. A secret has no shape to confirm it by, so its cue lapses.
func (s *scan) endClause() {
	if IsSecret(s.cue.senses[0].recogniser.typ) {
		s.cue = cue{}
	}
	s.pass(reach / 2)
}

// pass moves past something that is neither a filler nor a value.
func (s *scan) pass(distance int) {
	c := &s.cue
	if c.senses == nil || c.standing {
		return
	}
	c.tight, c.linked = false, false
	// A key, or a cue that has had its value, says nothing about what comes later.
	if c.distance += distance; c.distance > reach || c.assigned || c.listed > 0 && c.is(protects) || c.senses[0].labelOnly {
		*c = cue{}
	}
}

func (s *scan) weightOf(i int) int {
	if s.tokens[i].Kind == detect.Word {
		return 2
	}
	return 1
}

// emit adds a finding. Because is the phrase of the tables that counted for it, if one did: never a slice of the text.
func (s *scan) emit(r *recogniser, score float32, because string, start, end int) {
	s.out = append(s.out, detect.Finding{Kind: kindOf(r.typ), Type: r.typ, Rule: r.ruleName, Score: score, Start: start, End: end, Cue: because})
}

// emitFrom emits a span of bytes that was found from token i, and returns the token after it.
func (s *scan) emitFrom(i int, r *recogniser, score float32, because string, start, end int) int {
	s.emit(r, score, because, start, end)
	return s.tokenAt(i+1, end)
}

// emitTokens emits tokens from to to, exclusive, and returns to.
func (s *scan) emitTokens(r *recogniser, score float32, because string, from, to int) int {
	s.emit(r, score, because, s.start(from), s.end(to-1))
	return to
}

// edge stands for the tokens beyond either end of a text.
var edge = detect.Token{Kind: detect.Punct, Flags: detect.SpaceBefore | detect.LineBefore}

func (s *scan) at(i int) *detect.Token {
	if uint(i) < uint(len(s.tokens)) {
		return &s.tokens[i]
	}
	return &edge
}

func (s *scan) start(i int) int { return int(s.tokens[i].Start) }

func (s *scan) end(i int) int { return int(s.tokens[i].End) }

func (s *scan) slice(from, to int) string { return s.text[s.start(from):s.end(to-1)] }

// tokenAt returns the first token from i on that starts at or after a byte offset.
func (s *scan) tokenAt(i, offset int) int {
	for i < len(s.tokens) && s.start(i) < offset {
		i++
	}
	return i
}

// glued reports whether token i touches the one before it.
func (s *scan) glued(i int) bool { return !s.at(i).Is(detect.SpaceBefore) }

// alnum reports whether token i is a word or a number.
func (s *scan) alnum(i int) bool { return s.at(i).Kind <= detect.Number }

// continuesWord reports whether token i touches a word or a number before it.
func (s *scan) continuesWord(i int) bool { return s.glued(i) && s.alnum(i-1) }

func (s *scan) isMark(i int, marks string) bool {
	t := s.at(i)
	return t.Kind == detect.Punct && oneOf(t.First, marks)
}

// joins reports whether token i is one of the marks and touches a word or a number after it, and anything before.
func (s *scan) joins(i int, marks string) bool {
	return s.glued(i) && s.isMark(i, marks) && s.glued(i+1) && s.alnum(i+1)
}

func (s *scan) smallNumber(i int) bool { return s.at(i).Kind == detect.Number && s.at(i).Length <= 2 }

func (s *scan) hasRole(i int, r role) bool {
	_, senses := s.phrases.Longest(s.tokens, i)
	return senses != nil && senses[0].role == r
}

// isKey reports whether what ends before token i is followed by ":" or "=", after any closing quote or emphasis.
func (s *scan) isKey(i int) bool {
	for limit := i + 2; i < limit && s.isMark(i, quotes+`*\`); {
		i++
	}
	return s.isMark(i, ":=")
}

// endsClause reports whether a clause ends before token i.
func (s *scan) endsClause(i int) bool {
	return s.at(i).Is(detect.LineBefore) || s.isMark(i, ",.;!。、)}~") || closers.has(s.at(i).Hash)
}

var closers = wordsOf(`and but thanks thank thx please pls btw here 谢`)
