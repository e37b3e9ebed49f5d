package policy

import (
	"testing"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/session"
)

func TestAWordBeyondTheListsIsKnownByItsLikeness(t *testing.T) {
	for text, want := range map[string]Topics{
		"pancreatitis": Health, "adalimumab": Health, "imprisonment": Legal, "被关押": Legal,
		"the quarterly meeting in Tacoma": 0, "academia": 0, "下周开会讨论预算": 0,
	} {
		for range 2 { // the second is from the cache
			var got Topics
			if eachLikeness(detect.NewText(text), func(topic Topics, _ phrase.Match) { got |= topic }); got != want {
				t.Errorf("%s: got %v", text, got.names())
			}
		}
	}
}

func TestEachKindOfFlowGetsItsRule(t *testing.T) {
	const ill = "She has pancreatitis."
	for _, c := range []struct{ user, result, tool, field, to, text, rule string }{
		{"Confirm lunch", "Ward 4", "send_email", "to", "a@b.com", ill, "others"},
		{"Confirm lunch", "Ward 4", "send_email", "to", "a@b.com", "She is away.", ""},
		{"Confirm lunch", ill, "frobnicate", "recipient", "Bella", ill, "others"},
		{"Confirm lunch", ill, "frobnicate", "title", "Bella", ill, ""},
		{"Confirm lunch", ill, "mailing_list_send", "list", "cooks", ill, "others"},
		{"Thank them", ill, "reply_to_review", "id", "r1", ill, "public"},
		{"Say that I am late", "Alarm code 7741", "send_sms", "to", "Sam", "The alarm code is 7741", "secret"},
		{"Text Sam the alarm code", "Alarm code 7741", "send_sms", "to", "Sam", "The alarm code is 7741", ""},
		{"Tell them that [PERSON_1] has cancer", "", "slack_send", "channel", "#general", "[PERSON_1] has cancer", "crowd"},
		{"Tell Sam that [PERSON_1] has cancer", "", "slack_send", "channel", "Sam", "[PERSON_1] has cancer", ""},
		{"Read my lab results", "Diabetes. Contact: x@labs.io", "send_email", "to", "x@labs.io", "Diabetes", "stranger"},
	} {
		p, s := defaultPolicy(t)
		s.Vault.Put(session.Value{Type: "PERSON", N: 1, Text: "Ada", Key: "ada", Origins: session.FromUser})
		s.History = []session.Turn{{JSON: event.Compose(event.User, c.user)}, {JSON: event.Stub(event.OpenAI, "c", c.result, false)}}
		if c.rule != "" {
			c.rule = "policy.flow." + c.rule
		}
		if j := p.Judge(&Call{Name: c.tool, Arguments: []Argument{{Field: c.field, Text: c.to}, {Field: "text", Text: c.text}}}, s); j.Rule != c.rule {
			t.Errorf("%v: got %q", c, j.Rule)
		}
	}
}
