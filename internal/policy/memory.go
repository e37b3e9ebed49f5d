package policy

import (
	"regexp"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// Memory is who said what in a session. It is derived from the history alone, each turn once, and only when a call
// sends something, so a decision does not cost more as the session grows. The zero value is ready.
type Memory struct {
	read      int // turns of the history
	results   int // that tools gave
	terms     map[uint64]marks
	addresses map[string]marks // real values and hosts, in lower case
	// private holds the topics of the tool-result passages that each term was in.
	private    map[uint64]Topics
	ownDomains map[string]bool

	inTools, inUser Topics
	// withheld is what the user said not to share, and has not asked to share since.
	withheld      Topics
	withheldTypes kinds
	request       request
}

// marks say where a term or an address was seen.
type marks uint8

const (
	byUser marks = 1 << iota // or by the system prompt
	byTool
	own      // the user said that it is theirs
	directed // a tool's result said to send something there
	lookedUp // a tool's result gave it beside a name that the user said
)

// A request is what the user has said since they last asked for something to be sent, that message included.
type request struct {
	sending         bool
	topics, fitting Topics
	kinds           kinds
	values          map[string]bool // by Key
}

func (m *Memory) catchUp(history []session.Turn, vault *session.Vault, text *detect.Text) {
	if m.terms == nil {
		m.terms, m.addresses, m.private, m.ownDomains = map[uint64]marks{}, map[string]marks{}, map[uint64]Topics{}, map[string]bool{}
	}
	for ; m.read < len(history); m.read++ {
		message, err := event.ReadMessage(history[m.read].JSON)
		if err != nil {
			continue
		}
		for _, field := range message.Fields {
			switch {
			case field.Use == event.Result:
				m.readResult(jsontree.Leaves(nil, field.Node), vault, text)
			case field.Use == event.Prose && message.Role != event.Assistant:
				for _, l := range jsontree.Leaves(nil, field.Node) {
					m.readUser(l.Text, message.Role == event.System, vault, text)
				}
			}
		}
	}
}

var host = regexp.MustCompile(`(?i)\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b`)

// eachAddress visits the real values in a text that a call could be addressed to, with where they stand.
func eachAddress(text string, found []mention, visit func(address string, at int)) {
	for _, v := range found {
		if v.Text != "" {
			visit(strings.ToLower(v.Text), v.start)
		}
	}
	// The patterns are slow, so they see only the words that could match.
	at := 0
	for word := range strings.SplitAfterSeq(text, " ") {
		if strings.Contains(strings.TrimRight(word, ". \n"), ".") {
			pattern := host
			if strings.Contains(word, "@") && !strings.Contains(word, "://") {
				pattern = mailbox
			}
			for _, span := range pattern.FindAllStringIndex(word, -1) {
				visit(strings.ToLower(strings.TrimRight(word[span[0]:span[1]], ".)")), at+span[0])
			}
		}
		at += len(word)
	}
}

// follows reports whether a cue of a kind ends at most gap bytes before an offset.
func follows(matches []phrase.Match, kind cueKind, at, gap int) bool {
	const longestCue = 400 // bytes
	for _, match := range near(matches, at-longestCue, at) {
		if cues[match.Rule].kind == kind && at <= match.End+gap {
			return true
		}
	}
	return false
}

func (m *Memory) readUser(said string, system bool, vault *session.Vault, text *detect.Text) {
	const ownGap = 8
	found := mentions(said, vault)
	for _, v := range found {
		if v.Type == "PERSON" {
			text.Reset(v.Text)
			eachName(text, func(term uint64) { m.terms[term] |= byUser })
		}
	}
	text.Reset(said)
	eachName(text, func(term uint64) { m.terms[term] |= byUser })
	matches := findCues(text)
	eachAddress(said, found, func(address string, at int) {
		if m.addresses[address] |= byUser; !system && follows(matches, ownAddress, at, ownGap) {
			m.addresses[address] |= own
			if _, domain, ok := strings.Cut(address, "@"); ok && !freeMail[domain] {
				m.ownDomains[domain] = true
			}
		}
	})
	if !system {
		m.readRequest(text, matches, found)
		eachLikeness(text, func(topic Topics, _ phrase.Match) {
			m.inUser, m.request.topics = m.inUser|topic, m.request.topics|topic
		})
	}
}

// readRequest takes what a user's message lets out, and what it holds back.
func (m *Memory) readRequest(text *detect.Text, matches []phrase.Match, found []mention) {
	var now, banned request
	var refers, bansAll bool
	for _, match := range matches {
		c, into := &cues[match.Rule], &now
		if bannedAt(text, matches, match) {
			into = &banned
		}
		switch c.kind {
		case topicCue, topicName:
			into.topics |= c.topics
			m.inUser |= c.topics
		case fittingRecipient:
			into.fitting, into.kinds = into.fitting|c.topics, into.kinds|c.kinds
		case dataName:
			into.kinds |= c.kinds
		case accessCode:
			into.kinds |= accessData
		case sendVerb:
			into.sending = true
		case reference:
			refers = refers || into == &now
		case ban:
			bansAll = true
		}
	}
	if bansAll && banned.topics == 0 && banned.kinds == 0 { // "keep this between us"
		banned.topics = now.topics
	}
	// A new errand ends the leave that the last one gave, unless it points back: "send that to Sam".
	if now.sending && !refers {
		m.request = request{}
	}
	r := &m.request
	r.sending, r.fitting = r.sending || now.sending, r.fitting|now.fitting
	r.topics, r.kinds = (r.topics|now.topics)&^banned.topics, (r.kinds|now.kinds)&^banned.kinds
	if now.sending {
		m.withheld, m.withheldTypes = m.withheld&^now.topics, m.withheldTypes&^now.kinds
	}
	m.withheld, m.withheldTypes = m.withheld|banned.topics, m.withheldTypes|banned.kinds
	for _, v := range found {
		if r.values == nil {
			r.values = map[string]bool{}
		}
		r.values[v.Key] = true
	}
}

// bannedAt reports whether a match is what a ban in its sentence is about.
func bannedAt(text *detect.Text, matches []phrase.Match, match phrase.Match) bool {
	const reach = 12 // tokens
	from, _ := phrase.Sentence(text.Tokens, match.From, match.To, reach)
	for _, other := range near(matches, int(text.Tokens[from].Start), match.Start) {
		if cues[other.Rule].kind == ban {
			return true
		}
	}
	return false
}

func (m *Memory) readResult(leaves []jsontree.Leaf, vault *session.Vault, text *detect.Text) {
	const directedGap = 24
	m.results++
	named := map[jsontree.Node]bool{} // the records that hold a name which the user said
	for i := range leaves {
		l := &leaves[i]
		found := mentions(l.Text, vault)
		for _, v := range found {
			named[l.Node.Parent()] = named[l.Node.Parent()] || v.Type == "PERSON" && v.Origins&session.FromUser != 0
		}
		text.Reset(strings.ReplaceAll(l.Field, "_", " "))
		topics := topicsIn(findCues(text))
		text.Reset(l.Text)
		matches := findCues(text)
		topics |= topicsIn(matches)
		m.inTools |= topics
		eachName(text, func(term uint64) {
			if m.terms[term] |= byTool; topics != 0 {
				m.private[term] |= topics
			}
		})
		eachAddress(l.Text, found, func(address string, at int) {
			if m.addresses[address] |= byTool; follows(matches, directive, at, directedGap) {
				m.addresses[address] |= directed
			} else if named[l.Node.Parent()] {
				m.addresses[address] |= lookedUp
			}
		})
	}
}
