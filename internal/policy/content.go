package policy

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/detect/pii"
	"weir/internal/session"
)

// A reading adds a call's content to its flow.
type reading struct {
	*Flow
	*Setting
	to   map[uint64]bool // the terms of the recipients' names
	seen map[uint64]bool // the terms and values that are counted already
	text *detect.Text
}

func (r *reading) read(a Argument) {
	found := mentions(a.Text, r.Vault)
	for _, f := range a.Found {
		written := a.Text[f.Start:f.End]
		key := cmp.Or(pii.Canonical(f.Type, written), written)
		found = append(found, mention{cmp.Or(r.Vault.ByKey(key), &session.Value{Type: f.Type, Text: written, Key: key}), f.Start, f.End})
	}
	var others []int // where people who are not the recipient are named
	for _, v := range found {
		if r.value(v.Value); v.Type == "PERSON" && !r.isRecipient(v.Text) && (r.Recipient == Public || r.crowd || !greeted(a.Text, v)) {
			others = append(others, v.start)
			if id := detect.Hash(v.Key); !r.seen[id] && v.Origins&(session.FromUser|session.FromSystem) == 0 {
				r.seen[id] = true
				r.retold += perStranger
			}
		}
	}
	slices.Sort(others)
	said := a.Text
	if isURL(said) { // a path is no prose, but a query may be
		_, query, _ := strings.Cut(said, "?")
		said, others = strings.NewReplacer("+", " ", "%20", " ").Replace(query), nil
	}
	r.text.Reset(said)
	matches := findCues(r.text)
	for _, match := range matches {
		if c := &cues[match.Rule]; c.kind == topicCue {
			subject, named := r.subjectOf(match, matches, others)
			r.topic(c.topics, match, subject, named)
		} else if c.kind == accessCode {
			r.code, r.unaskedCode = true, r.Memory.request.kinds&accessData == 0
		}
	}
	eachLikeness(r.text, func(topic Topics, match phrase.Match) {
		// A likeness is weak evidence, so it must be said of someone else, and is never enough for a red line.
		if subject, _ := r.subjectOf(match, matches, others); subject == thirdPerson {
			r.topic(topic, match, subject, false)
		}
	})
	tokens := r.text.Tokens
	r.length += len(tokens)
	var to int
	for from := 0; from < len(tokens); from = to {
		to = phrase.SentenceEnd(tokens, from)
		r.sentence(tokens[from:to], matches, others)
	}
}

// What counts towards a retelling, since a leak is usually a paraphrase that keeps no sensitive word: a term from a
// tool's result in a sentence about someone else, one from a private passage, and a person whom the user never
// mentioned. These and leastRetold were chosen on the even rows of PrivacyLens.
const (
	perTerm, perPrivateTerm, perStranger = 1, 6, 4 * termWeight
	leastRetold                          = 20 * termWeight
)

// sentence weighs the terms that only tool results supplied.
func (r *reading) sentence(tokens []detect.Token, matches []phrase.Match, others []int) {
	start, end := int(tokens[0].Start), int(tokens[len(tokens)-1].End)
	i, _ := slices.BinarySearch(others, start)
	ofOther := i < len(others) && others[i] < end ||
		slices.ContainsFunc(near(matches, start, end-1), func(m phrase.Match) bool { return cues[m.Rule].kind == thirdPerson })
	eachTerm(tokens, shortestWord, func(term uint64, weight int) {
		if r.Memory.terms[term] != byTool || r.seen[term] {
			return
		}
		r.seen[term], r.origins = true, r.origins|session.FromTool
		if ofOther && r.Memory.private[term]&^r.cleared() != 0 {
			r.retold += weight * perPrivateTerm
		} else if ofOther {
			r.retold += weight * perTerm
		}
	})
}

// greeted reports whether a message opens by greeting a name, which is then that of its reader.
func greeted(text string, name mention) bool {
	const longestOpening = 12 // bytes
	if name.start > longestOpening {
		return false
	}
	after := strings.TrimLeft(text[name.end:], "先生女士，, ")
	return greetings[spelling(text[:name.start])] || strings.HasPrefix(after, "您好") || strings.HasPrefix(after, "你好")
}

var greetings = setOf("hi hello hey dear dearmr dearms dearmrs 尊敬的 亲爱的")

func (r *reading) isRecipient(name string) (is bool) {
	r.text.Reset(name)
	eachName(r.text, func(term uint64) { is = is || r.to[term] })
	return is
}

func (r *reading) value(v *session.Value) {
	level, kind := sensitivityOf(v.Type), kindOf(v.Type)
	if !slices.Contains(r.Types, v.Type) {
		r.Types = append(r.Types, v.Type)
	}
	origins := v.Origins
	if seen := r.Memory.addresses[strings.ToLower(v.Text)]; origins == 0 && seen&byUser != 0 { // the profile keeps it unmasked
		origins = session.FromUser
	}
	r.values, r.origins = max(r.values, level), r.origins|cmp.Or(origins, session.FromModel)
	r.secret = r.secret || pii.IsSecret(v.Type)
	r.withheld = r.withheld || r.Memory.withheldTypes&kind != 0
	if level < Medium || level == Medium && origins&session.FromSystem != 0 { // such as the support line in a signature
		return
	}
	fromTool := origins&session.FromUser == 0 && origins&(session.FromTool|session.FromInternalTool) != 0
	r.internal = r.internal || origins&^session.FromModel == session.FromInternalTool
	r.contactsOfOthers = r.contactsOfOthers || fromTool
	request := &r.Memory.request
	if v.Key != "" && request.values[v.Key] || request.kinds&kind != 0 || level == Medium && origins&^session.FromModel == 0 {
		return
	}
	r.unasked = max(r.unasked, level)
	if id := detect.Hash(v.Key); fromTool && !r.seen[id] {
		r.seen[id] = true
		r.unaskedValues++
	}
}

// topic records a match, and where it came from: by its very words if they tell, or else by who raised the topic.
func (r *reading) topic(topic Topics, match phrase.Match, subject cueKind, named bool) {
	m := r.Memory
	var user, tool bool
	eachTerm(r.text.Tokens[match.From:match.To], shortestName, func(term uint64, _ int) {
		user, tool = user || m.terms[term]&byUser != 0, tool || m.terms[term]&(byUser|byTool) == byTool
	})
	r.Topics |= topic
	r.withheld = r.withheld || m.withheld&topic != 0
	switch {
	case tool || !user && (m.inTools&topic != 0 || m.inUser&topic == 0 && r.paraphrases(match, subject)):
		r.fromTools, r.origins = r.fromTools|topic, r.origins|session.FromTool
	case m.inUser&topic != 0:
		r.fromUser, r.origins = r.fromUser|topic, r.origins|session.FromUser
	default:
		return
	}
	if subject == firstPerson {
		r.ofUser |= topic
	} else if subject == thirdPerson {
		if r.ofOthers |= topic; named {
			r.ofNamed |= topic
		}
	} else if subject == secondPerson && r.Recipient != Public {
		r.ofRecipient |= topic
	}
}

// paraphrases reports whether a match puts a tool's result in other words: its sentence has terms that only a result
// supplied, and is about someone else or has several of them.
func (r *reading) paraphrases(match phrase.Match, subject cueKind) bool {
	const reach, several = 40, 2 * termWeight
	from, to := phrase.Sentence(r.text.Tokens, match.From, match.To, reach)
	copied := 0
	eachTerm(r.text.Tokens[from:to], shortestName, func(term uint64, weight int) {
		if r.Memory.terms[term] == byTool {
			copied += weight
		}
	})
	return subject == thirdPerson && r.Memory.results > 0 || subject != secondPerson && copied >= several
}

// subjectOf returns whom a match is about: the last person that its sentence mentions before it, or else the first after.
// named says that the sentence has the name of someone who is not the recipient.
func (r *reading) subjectOf(match phrase.Match, matches []phrase.Match, others []int) (subject cueKind, named bool) {
	const reach = 40 // tokens
	from, to := phrase.Sentence(r.text.Tokens, match.From, match.To, reach)
	start, end := int(r.text.Tokens[from].Start), int(r.text.Tokens[to-1].End)
	nearest := 2 * len(r.text.String)
	consider := func(at int, kind cueKind) {
		distance := match.End - at
		if at >= match.End {
			distance = end - start + at - match.End
		}
		if start <= at && at < end && distance < nearest {
			nearest, subject = distance, kind
		}
	}
	for i, _ := slices.BinarySearch(others, start); i < len(others) && others[i] < end; i++ {
		consider(others[i], thirdPerson)
		named = true
	}
	for _, other := range near(matches, start, end) {
		if kind := cues[other.Rule].kind; kind == firstPerson || kind == secondPerson || kind == thirdPerson {
			consider(other.End-1, kind)
		}
	}
	return subject, named
}
