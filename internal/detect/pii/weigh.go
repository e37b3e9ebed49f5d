package pii

import (
	"bytes"
	"cmp"
	"slices"

	"weir/internal/detect"
)

// evidence is how much a value says for itself, without a cue.
type evidence uint8

const (
	none      evidence = iota
	plausible          // any protecting word nearby outweighs it
	likely             // only a protecting word directly before it does
	certain            // nothing does
)

// A match is a reading of a value.
type match struct {
	recogniser *recogniser
	evidence   evidence
	stop
}

// weigh decides what the value that starts at token i is, from its own evidence and the cue.
func (s *scan) weigh(i int) int {
	needed, oneToken := s.surroundings(i)
	if needed > certain || !s.affordsRereading(i) {
		return 0
	}
	v := s.readValue(i, oneToken)
	if len(v.stops) == 0 {
		return 0
	}
	best := s.byItself(needed)
	c, because := s.cue, ""
	if after := s.cueAfter(best); after.senses != nil && !c.direct() {
		c = after
	}
	if best.recogniser == nil && !c.is(names) && !c.tight {
		if because = s.paidInto(i); because != "" {
			c = cue{senses: s.byType[typeAccount], strength: weak}
		}
	}
	score := [...]float32{plausible: scorePlausible, likely: scoreCued, certain: scoreCertain}[best.evidence]
	switch {
	case c.is(protects) && c.outweighs(best, v.chars[0]):
		return s.protect(best)
	case c.is(names) && needed == plausible:
		if cued := s.byCue(&c); cued.recogniser != nil {
			because = cmp.Or(because, c.phrase())
			if best.recogniser == nil || best.recogniser.typ != cued.recogniser.typ && (c.direct() && !cued.recogniser.generic || best.evidence < likely) {
				best = cued
			}
			if score = max(score, scoreCued); best.evidence >= likely {
				score = scoreCertain
			}
			if s.cue.is(names) {
				s.cue.tight, s.cue.listed = true, best.length
			}
		}
	}
	if best.recogniser == nil {
		return 0
	}
	s.readUntil = 0 // what follows may be the next of a list
	if s.cue.listed != best.length || !s.cue.is(names) {
		s.pass(reach / 2)
	}
	if best.recogniser.typ == typePhone {
		best.next = s.extension(best.next)
	}
	if v.cut(s, best.stop); v.layout[0] == '(' && !v.has(")") {
		i++ // the bracket is around the value, not in it
	}
	return s.emitTokens(best.recogniser, score, because, i, best.next)
}

// affordsRereading bounds the cost of a dump such as "a1 b2 c3 …", in which each tiny piece starts a reading as long as
// the longest value. It refuses only a piece inside the last reading, and only in a text that is mostly such pieces.
func (s *scan) affordsRereading(i int) bool {
	const tiny, allowance, bytesEach = 2, 16, 16
	if i >= s.readUntil || s.tokens[i].Length > tiny || s.cue.direct() {
		return true
	}
	if s.rereadings > allowance+s.start(i)/bytesEach {
		return false
	}
	s.rereadings++
	return true
}

// surroundings returns the evidence that a value at token i needs, given what it touches. Inside a path or a
// compound identifier only a long unbroken number counts, and in a price or a decimal nothing does.
func (s *scan) surroundings(i int) (needed evidence, oneToken bool) {
	const never, shortestEmbedded = certain + 1, 11
	t, before := &s.tokens[i], s.at(i-1)
	switch {
	case t.Kind == detect.Punct:
		if t.First == '+' && s.glued(i) && before.Kind == detect.Number {
			return never, false
		}
	case before.Kind != detect.Punct:
	case oneOf(before.First, "$¥€£₹"), s.glued(i) && before.First == '.' && s.glued(i-1) && s.at(i-2).Kind == detect.Number:
		return never, false
	case !s.glued(i) || !s.continuesWord(i-1) || s.cue.tight:
	case oneOf(before.First, "-_"):
		if t.Length < shortestEmbedded {
			return never, false
		}
		return likely, true
	case before.First == '/':
		return likely, false
	}
	return plausible, false
}

// longestUnaided is the most characters of a value that needs no cue, but for an IBAN.
const longestUnaided = 19

// byItself returns the longest reading of the value that needs no cue.
func (s *scan) byItself(needed evidence) match {
	const shortest, shortestCode = 8, 7
	v := &s.value
	for _, at := range slices.Backward(v.stops) {
		if at.length < shortest && (at.length < shortestCode || at.letters == 0) {
			break
		}
		if at.length > longestUnaided && string(v.layout[:2]) != "AA" {
			continue
		}
		v.cut(s, at)
		best := match{stop: at}
		for _, r := range s.byLayout[string(v.layout)] {
			if r.matchesShape(v.chars) && (r.checksum == nil || r.checksum(v.chars)) && (r.checksum != nil || v.whole()) {
				best.recogniser, best.evidence = r, likely
				break
			}
		}
		for _, r := range s.unaided {
			if e := r.alone(v); e > best.evidence {
				best.recogniser, best.evidence = r, e
			}
		}
		if best.evidence >= likely || best.evidence >= needed && !units.has(s.at(at.next).Hash) {
			return best
		}
	}
	return match{}
}

// byCue returns the longest reading of the value as a type that the cue names. A full shape beats a brief one.
func (s *scan) byCue(c *cue) (found match) {
	const shortest = 3
	v := &s.value
	for _, at := range slices.Backward(v.stops) {
		if at.length < shortest {
			break
		}
		if v.cut(s, at); v.isQuantityOrDate() || units.has(s.at(at.next).Hash) || !c.direct() && v.isRound() {
			continue
		}
		var full match
		for _, sense := range c.senses {
			r := sense.recogniser
			switch fits := r.matchesShape(v.chars); {
			case fits && r.checksum != nil && r.checksum(v.chars):
				return match{r, likely, at}
			case fits && full.recogniser == nil && (r.checksum == nil || c.strength == strong):
				full = match{r, plausible, at}
			case found.recogniser == nil && c.direct() && r.matchesBrief(v.chars):
				found = match{r, plausible, at}
			}
		}
		if full.recogniser != nil {
			return full
		}
	}
	return found
}

func (v *value) isQuantityOrDate() bool {
	if n := len("9999-99-99"); len(v.layout) == n || len(v.layout) > n && v.layout[n] == ' ' {
		switch string(v.layout[:n]) {
		case "9999-99-99", "99-99-9999", "9999.99.99", "99.99.9999":
			return true
		}
	}
	years := v.laidOut("9999-9999") && (v.startsWith("19") || v.startsWith("20")) && v.chars[4] <= '2' && v.chars[5] == '0'
	return years || v.has(":/") || v.groups == 2 && v.has(".") || v.letters == v.length
}

func (v *value) isRound() bool { return v.groups == 1 && bytes.HasSuffix(v.chars, []byte("00000")) }

// cueAfter returns the cue in "1234 is my card number" or "5550172 (mobile)".
func (s *scan) cueAfter(best match) cue {
	const longestGap = 4
	i := best.next
	if best.recogniser == nil {
		i = s.value.stops[len(s.value.stops)-1].next
	}
	if s.isMark(i, ",") {
		i++
	}
	bracketed := s.isMark(i, "(")
	if bracketed {
		i++
	} else if s.at(i).First == '这' || s.at(i).First == '就' || s.at(i).Hash == that {
		i++
	}
	if !bracketed && !s.hasRole(i, links) {
		return cue{}
	}
	for range longestGap {
		end, senses := s.phrases.Longest(s.tokens, i)
		switch {
		case senses == nil || senses[0].keyOnly:
			return cue{}
		case senses[0].role > protects:
			i = end
			continue
		}
		c := cue{senses: senses, strength: senses[0].strength, tight: true}
		if s.hasRole(end, numbers) {
			c.strength = strong
			end, _ = s.phrases.Longest(s.tokens, end)
		}
		if s.at(end).Kind == detect.Number || s.isKey(end) || s.hasRole(end, links) { // it has a value of its own
			return cue{}
		}
		return c
	}
	return cue{}
}

var that = detect.Hash("that")

// outweighs reports whether a protecting cue holds against a reading.
func (c *cue) outweighs(m match, opening byte) bool {
	switch m.evidence {
	case certain:
		return false
	case likely:
		listed := c.listed == 0 || c.listed == m.length && c.opening == opening
		return c.tight && listed && (c.strength == strong || c.strength == weak && m.groups == 1)
	case plausible:
		return c.tight || c.strength == strong || c.distance <= reach/3
	default:
		return c.tight
	}
}

// protect steps over a protected value, and keeps the cue for more that look like it.
func (s *scan) protect(m match) int {
	if m.recogniser == nil {
		m.stop = s.value.stops[0]
	}
	if s.cue.is(protects) {
		s.cue.listed, s.cue.opening = m.length, s.value.chars[0]
	}
	return m.next
}
