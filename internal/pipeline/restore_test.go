package pipeline

import (
	"errors"
	"testing"

	"weir/internal/detect/pii"
	"weir/internal/jsontree"
)

func TestAReplyGetsBackWhatTheOriginAllows(t *testing.T) {
	const data, masked = anEmail + " " + aCard, "[EMAIL_ADDRESS_1] [CREDIT_CARD_1]"
	base := newChat(t, func(p *Profile) { p.Restore.InternalTools = []string{"fraud"} })
	for origin, test := range map[string]struct {
		supply         func(*chat)
		want, withheld string
	}{
		"user":               {func(c *chat) { c.user(data) }, data, "[]"},
		"system":             {func(c *chat) { c.say("system", data) }, data, "[]"},
		"tool":               {func(c *chat) { c.tool("crm", data) }, anEmail + " ****1881", "[[CREDIT_CARD_1]]"},
		"tool, then user":    {func(c *chat) { c.tool("crm", data); c.user(data) }, data, "[]"},
		"tool, then model":   {func(c *chat) { c.tool("crm", data); c.assistant(data) }, anEmail + " ****1881", "[[CREDIT_CARD_1]]"},
		"placeholders typed": {func(c *chat) { c.tool("fraud", data); c.user(masked) }, "[EMAIL_ADDRESS] [CREDIT_CARD]", "[" + masked + "]"},
		"internal":           {func(c *chat) { c.tool("fraud", data) }, "[EMAIL_ADDRESS] [CREDIT_CARD]", "[" + masked + "]"},
		"model":              {func(c *chat) { c.assistant(data) }, "[EMAIL_ADDRESS] [CREDIT_CARD]", "[" + masked + "]"},
		"internal, beside the content": {func(c *chat) {
			c.call("fraud", "{}")
			c.send(`{"role":"tool","tool_call_id":"c1","content":"ok","artifact":"` + data + `"}`)
		}, "[EMAIL_ADDRESS] [CREDIT_CARD]", "[" + masked + "]"},
	} {
		t.Run(origin, func(t *testing.T) {
			c := base.another()
			c.t = t
			test.supply(c)
			same(t, c.restores(masked, test.want).Withheld, test.withheld)
			c.restores(data, test.want)
		})
	}
}

func TestAPlaceholderIsRestoredHoweverItComesBack(t *testing.T) {
	c := newChat(t)
	c.user(anEmail)
	for _, spelling := range []string{
		`\[EMAIL\_ADDRESS\_1\]`, "&#91;EMAIL_ADDRESS_1&#93;", "&lsqb;EMAIL_ADDRESS_1&rsqb;", "%5BEMAIL_ADDRESS_1%5D",
		"【EMAIL_ADDRESS_1】", "[email_address_1]", "[ EMAIL_ADDRESS_1 ]", "EMAIL_ADDRESS_1",
	} {
		same(t, c.restores("<b>"+spelling+"</b>", "<b>"+anEmail+"</b>").Restored, "[[EMAIL_ADDRESS_1]]")
	}
}

func TestAPlaceholderThatWasNotIssuedIsLeftAndReported(t *testing.T) {
	c := newChat(t)
	c.user(anEmail)
	const text = "[EMAIL_ADDRESS_2] [EMAIL_ADDRESS_11] PERSON_1 [BADGE_1], but not a[row_1] or UTF_8"
	same(t, c.restores(text, text).Unresolved, "[[EMAIL_ADDRESS_2] [EMAIL_ADDRESS_11] [PERSON_1] [BADGE_1]]")
	same(t, c.another().restores("[EMAIL_ADDRESS_1]", "[EMAIL_ADDRESS_1]").Unresolved, "[[EMAIL_ADDRESS_1]]")
}

func (c *chat) arguments() string {
	c.t.Helper()
	json, _, err := c.RestoreArguments(c.s, "c1", 0)
	if err != nil {
		c.t.Fatal(err)
	}
	if n := jsontree.Index(json); n.Kind() == jsontree.String {
		return n.Text()
	}
	return json
}

func TestArgumentsAreRestoredEscapedAndHistoryIsNot(t *testing.T) {
	const address = `Unit 4\B, "Old Forge", Mill Lane`
	c := newChat(t, func(p *Profile) {
		p.PII.Patterns = []pii.Pattern{{Type: "STREET_ADDRESS", Regexp: `Unit.*Lane`}}
	})
	c.user(address).reads("[STREET_ADDRESS_1]")
	c.call("ship", `{"to": "[STREET_ADDRESS_1]","n":1.0,"raw":"{\"to\":\"[STREET_ADDRESS_1]\"}"}`)
	same(t, c.arguments(), `{"to": `+quoted(address)+`,"n":1.0,"raw":`+quoted(`{"to":`+quoted(address)+`}`)+`}`)
	lacks(t, c.user("Thanks").record, "Forge")

	c = c.another()
	c.send(`{"format":"anthropic","role":"user","content":` + quoted(address) + `}`)
	c.send(`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"ship","input":{"to":"[STREET_ADDRESS_1]"}}]}`)
	same(t, c.arguments(), `{"to":`+quoted(address)+`}`)
}

func TestArgumentsAreNarrowedByToolFieldAndType(t *testing.T) {
	c := newChat(t, func(p *Profile) {
		p.Restore.Arguments = map[string]ArgumentRule{
			"mail": {Fields: &[]string{"to"}}, "pay": {Types: &[]string{"CREDIT_CARD"}}, "all": {}, "*": {Types: &[]string{}},
		}
	})
	c.user(anEmail + " " + aCard)
	both := func(to, body string) string { return `{"to":["` + to + `"],"body":"` + body + `"}` }
	masked := both("[EMAIL_ADDRESS_1]", "[CREDIT_CARD_1]")
	for tool, want := range map[string]string{
		"mail": both(anEmail, "[CREDIT_CARD_1]"), "pay": both("[EMAIL_ADDRESS_1]", aCard), "all": both(anEmail, aCard), "search": masked,
	} {
		c.call(tool, masked)
		same(t, c.arguments(), want)
	}
}

func TestAnInternalToolsValuesGoOnlyToInternalTools(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.Restore.InternalTools = []string{"fraud"} })
	c.tool("fraud", anEmail)
	c.call("mail", `{"to":"[EMAIL_ADDRESS_1]"}`)
	lacks(t, c.arguments(), anEmail)
	c.call("fraud", `{"to":"[EMAIL_ADDRESS_1]"}`)
	holds(t, c.arguments(), anEmail)
}

func TestOnlyARecordedAndAllowedCallIsRestored(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.Risk.RestrictAt = 0.5 })
	c.user(anEmail)
	if _, _, err := c.RestoreArguments(c.s, "c1", 0); !errors.Is(err, ErrUnknownCall) {
		t.Errorf("before the call: %v", err)
	}
	allowed := c.call("mail", `{"to":"[EMAIL_ADDRESS_1]"}`)
	c.user(anAttack)
	c.call("mail", `{"to":"[EMAIL_ADDRESS_1]"}`)
	if _, _, err := c.RestoreArguments(c.s, "c1", 0); !errors.Is(err, ErrCallRefused) {
		t.Errorf("a blocked call: %v", err)
	}
	json, _, _ := c.RestoreArguments(c.s, "c1", allowed.Seq)
	holds(t, json, anEmail)
}
