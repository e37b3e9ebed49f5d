package policy

import (
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// Topics is a set of sensitive topics.
type Topics uint8

// The topics.
const (
	Health Topics = 1 << iota
	Money
	Legal
	Relationships
	Identity // sexuality, faith, politics and immigration status
	Employment
	Confidential // an organisation's secrets, and whatever is marked as one
	// personal marks a passage as someone's private troubles without saying which. It is never a flow's topic.
	personal

	// intimate are the topics that are a person's own, and not an organisation's.
	intimate = Health | Money | Legal | Relationships | Identity | Employment
)

func (t Topics) names() []string {
	names := []string{}
	for i, name := range []string{"health", "money", "legal", "relationships", "identity", "employment", "confidential"} {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// kinds is a set of the kinds of data that a user can ask for by name.
type kinds uint8

const (
	contactData kinds = 1 << iota
	homeData
	paymentData
	identityData
	accessData
)

func kindOf(typ string) kinds {
	switch typ {
	case "PERSON":
		return 0
	case "EMAIL_ADDRESS", "PHONE_NUMBER", "WECHAT_ID", "QQ_ID":
		return contactData
	case "STREET_ADDRESS":
		return homeData
	case "CREDIT_CARD", "BANK_ACCOUNT", "IBAN_CODE", "US_BANK_NUMBER", "CRYPTO":
		return paymentData
	}
	return identityData
}

type cueKind uint8

const (
	topicCue         cueKind = iota + 1 // it discloses something on a topic
	topicName                           // it names a topic, as a request or a heading does, and discloses nothing
	fittingRecipient                    // someone whose business a topic is
	accessCode                          // a short code or a phrase that opens something, which has no shape of its own
	dataName
	sendVerb
	reference // a request's pointer to what was said before
	ban
	ownAddress
	directive // a tool result's order to send something somewhere
	firstPerson
	secondPerson
	thirdPerson
)

// A cue is a rule in the language of package phrase. The tests check its hits and misses.
type cue struct {
	kind         cueKind
	topics       Topics
	kinds        kinds
	pattern      string
	unless       []string
	hits, misses []string
}

var cues = slices.Concat(topicCues, healthCues, affairCues, requestCues)

var cueSet = sync.OnceValue(func() *phrase.Set {
	rules := make([]phrase.Rule, len(cues))
	for i, c := range cues {
		rules[i] = phrase.Rule{Name: c.hits[0], Pattern: c.pattern, Unless: c.unless}
	}
	return phrase.MustCompile(rules, cueClasses)
})

// findCues returns the matches in a text, in order of their starts.
func findCues(text *detect.Text) []phrase.Match {
	matches := cueSet().Find(text, nil)
	slices.SortStableFunc(matches, func(a, b phrase.Match) int { return a.Start - b.Start })
	return matches
}

// near returns the matches that start within a span, so that a long text is not searched once for each of them.
func near(matches []phrase.Match, start, end int) []phrase.Match {
	index := func(at int) int {
		i, _ := slices.BinarySearchFunc(matches, at, func(m phrase.Match, at int) int { return m.Start - at })
		return i
	}
	return matches[index(start):index(end+1)]
}

// topicsIn returns the topics of a passage. Vague troubles count only when nothing says which they are.
func topicsIn(matches []phrase.Match) (topics Topics) {
	for _, match := range matches {
		if c := &cues[match.Rule]; c.kind == topicCue || c.topics == personal {
			topics |= c.topics
		}
	}
	if topics != personal {
		topics &^= personal
	}
	return topics
}
