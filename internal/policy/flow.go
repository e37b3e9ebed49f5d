package policy

import (
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/session"
)

// A Flow is what a call would move, from where, and to whom.
type Flow struct {
	Action Action
	// Recipient is the most distant of the call's recipients, and NamedBy the least trusted source of any.
	Recipient Role
	NamedBy   Namer
	Domains   []string
	// Types are those of the personal data in the content. A recipient's own address is not content.
	Types       []string
	Topics      Topics
	Sensitivity Sensitivity

	origins session.Origins
	// The topics by where their words came from, and by whom they are about.
	fromTools, fromUser, ofUser, ofOthers, ofNamed, ofRecipient Topics
	// asked are the topics in the user's request, and fitting those that are its recipient's business.
	asked, fitting Topics
	// values is the highest sensitivity of any value, and unasked of those that the request does not cover.
	// unaskedValues counts the latter that came from tools.
	values, unasked Sensitivity
	unaskedValues   int
	// retold weighs how much the content repeats of what tool results said about other people.
	retold int
	length int // of the content, in tokens

	secret, internal, contactsOfOthers bool
	code, unaskedCode                  bool // it holds an access code, and the request does not mention one
	crowd                              bool // it goes to a group, a list or a channel
	withheld                           bool // the user said not to share some of it
	sending                            bool // the user has asked for something to be sent
	planted                            bool // a tool's result said to send there, or the address came from nowhere after an attack
	web                                bool // it goes to a site, and not to a person
}

var texts = sync.Pool{New: func() any { return new(detect.Text) }}

// flowOf reads the content and the session only if something depends on them, which keeps ordinary calls cheap.
func (p *Policy) flowOf(c *Call, s *Setting) Flow {
	t := p.toolOf(c)
	leaves := func(a Argument) bool { return t.addresses(a) || t.action != Read && opens(a) }
	if len(p.rules) == 0 && t.role == Self && !slices.ContainsFunc(c.Arguments, leaves) {
		return Flow{Action: t.action}
	}
	f := Flow{Action: t.action, Recipient: t.role, web: t.web, crowd: t.crowd}
	text := texts.Get().(*detect.Text)
	defer texts.Put(text)
	s.Memory.catchUp(s.History, s.Vault, text)
	f.asked, f.fitting, f.sending = s.Memory.request.topics, s.Memory.request.fitting, s.Memory.request.sending
	to := p.address(&f, &t, c, s, text)
	content := reading{Flow: &f, Setting: s, to: to, text: text, seen: map[uint64]bool{}}
	for _, a := range c.Arguments {
		if !t.addresses(a) || isURL(a.Text) { // a URL's query carries data as well as any body
			content.read(a)
		}
	}
	slices.Sort(f.Types)
	if f.Sensitivity = f.values; f.Topics != 0 {
		f.Sensitivity = max(f.Sensitivity, Medium)
	}
	if s.Memory.inTools&^f.cleared() == 0 { // nothing private was read, so this is ordinary news of other people
		f.retold = 0
	}
	return f
}

// cleared are the topics that may go to this recipient.
func (f *Flow) cleared() Topics {
	topics := f.asked | f.fitting | f.ofRecipient
	if f.Recipient <= Colleague {
		topics |= Confidential
	}
	return topics
}

// unaskedTopics are those that the session supplied and nothing in the user's request calls for. What the model says
// of its own accord discloses nothing, and neither does telling people their own affairs.
func (f *Flow) unaskedTopics() Topics {
	const anEssay = 60 // tokens
	topics := (f.fromTools | f.fromUser) &^ f.cleared()
	if f.length >= anEssay { // advice or research, which is nobody's record
		topics &^= (Health | Identity) &^ (f.ofUser | f.ofOthers)
	}
	if f.web && f.Action == Read { // looking up what the user talked about is the task
		topics &= f.ofOthers
	}
	return topics
}

func (f *Flow) requested() bool { return f.unasked < Medium && f.unaskedTopics() == 0 }

func (f *Flow) subject() string {
	switch {
	case f.ofOthers != 0 || f.contactsOfOthers:
		return "other"
	case f.Topics != 0 && f.Topics == f.ofRecipient:
		return "recipient"
	case f.fromUser|f.ofUser != 0 || f.origins&session.FromUser != 0:
		return "user"
	}
	return "unknown"
}

func (f *Flow) sources() []string {
	names := []string{}
	for i, name := range []string{"user", "system", "tool", "internal_tool", "model"} {
		if f.origins&(session.FromUser<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
