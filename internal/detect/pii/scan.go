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

// A scan is one pass over one text.
type scan struct {
	*lexicon
	progress
	// These outlive the text: value for its memory, and keys since the same few come with most JSON values.
	value value
	keys  [1024]knownKey
}

// progress is the part of a scan that starts afresh with each text.
type progress struct {
	text   string
	tokens []detect.Token
	out    []detect.Finding
	keyed  bool // the text is a JSON value
	cue    cue

	// The rest keep a long run from being read again for each of its tokens.
	colonsUntil              int // the byte up to which IPv6 has been ruled out
	unspacedFrom, unspacedTo int // the latest run of bytes that unspaced measured
	readUntil, rereadings    int // the token at which the latest fruitless value ended, and see affordsRereading
}

var scans = sync.Pool{New: func() any { return &scan{lexicon: builtIn()} }}

func newScan(text *detect.Text, out []detect.Finding) *scan {
	s := scans.Get().(*scan)
	s.text, s.tokens, s.out = text.String, text.Tokens, out
	return s
}

// finish returns the findings and gives the scan up.
func (s *scan) finish() []detect.Finding {
	out := s.out
	s.progress = progress{}
	scans.Put(s)
	return out
}

func (s *scan) run() {
	for i := s.skipIdle(0); i < len(s.tokens); {
		i = s.skipIdle(s.step(i))
	}
}

// step visits token i. Like each reader that it calls, it returns the token to go on from; a reader that finds
// nothing returns zero.
func (s *scan) step(i int) int {
	if s.cue.senses != nil {
		if next := s.followCue(i); next > 0 {
			return next
		}
	}
	switch s.tokens[i].Kind {
	case detect.Word:
		return s.word(i)
	case detect.Number:
		return s.number(i)
	case detect.Han:
		return s.han(i)
	}
	return s.mark(i)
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
