package pii

import "weir/internal/detect"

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
