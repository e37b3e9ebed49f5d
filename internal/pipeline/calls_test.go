package pipeline

import (
	"errors"
	"strings"
	"testing"
	"time"

	"weir/internal/policy"
	"weir/internal/session"
)

func withRules(rules ...policy.Rule) setting { return func(p *Profile) { p.Tools.Rules = rules } }

func onlyTools(names ...string) setting { return func(p *Profile) { p.Tools.Allow = &names } }

var holdRefunds = withRules(policy.Rule{ID: "refunds", When: `tool == "refund"`, Decision: session.Review})

func (c *chat) approve(members string) result {
	return c.send(`{"control":"approval","call_id":"c1",` + members + `}`)
}

func (r result) rejected(code string) {
	r.t.Helper()
	same(r.t, r.is(session.Reject).Error.Code, code)
}

const aResult = `{"role":"tool","tool_call_id":"c1","content":"done"}`

func heldChat(t *testing.T) *chat {
	c := newChat(t, holdRefunds)
	c.user("请退款到 " + anEmail)
	r := c.call("refund", `{"account":"[EMAIL_ADDRESS_1]"}`).is(session.Review).found("policy.rule.refunds", false)
	same(t, r.Reply, "本次对话正在等待人工审核。")
	same(t, r.Calls[0].Expires-r.Time, (15 * time.Minute).Milliseconds())
	lacks(t, r.record, `"context"`, "xpires")
	c.s = refolded(t, c.rows)
	return c
}

func TestAHeldCallRunsOnlyOnceApproved(t *testing.T) {
	c := heldChat(t)
	_, _, err := c.RestoreArguments(c.s, "c1", 0)
	same(t, errors.Is(err, ErrCallRefused), true)
	c.send(aResult).rejected("call_under_review")
	c.approve(`"approved":true,"seq":1`).rejected("unknown_review")

	r := c.approve(`"approved":true,"seq":2,"reviewer":"kim"`).is(session.Allow)
	holds(t, r.record, `"reviewer":"kim"`, `"tool_calls":[{"id":"c1"`)
	same(t, r.Budget, 0)
	c.approve(`"approved":false,"expired":true`).rejected("unknown_review")
	c.s = refolded(t, c.rows)
	arguments, _, _ := c.RestoreArguments(c.s, "c1", 2)
	holds(t, arguments, anEmail)
	holds(t, c.send(aResult).record, `"context"`)
	same(t, len(c.s.Calls), 1)
}

func TestEveryOtherEndOfAReviewIsADenialWithAStub(t *testing.T) {
	for name, end := range map[string]struct {
		after       time.Duration
		event, rule string
	}{
		"denied":    {0, `{"control":"approval","call_id":"c1","approved":false}`, ruleDenied},
		"expired":   {0, `{"control":"approval","call_id":"c1","approved":false,"expired":true}`, ruleExpired},
		"backdated": {16 * time.Minute, `{"control":"approval","call_id":"c1","approved":true,"time":1800000001}`, ruleExpired},
		"moved on":  {0, `{"role":"user","content":"Never mind."}`, ruleAbandoned},
		"handoff":   {0, `{"control":"handoff","profile":"default"}`, ruleAbandoned},
	} {
		t.Run(name, func(t *testing.T) {
			c := heldChat(t)
			c.now = end.after
			holds(t, c.send(end.event).found(end.rule, false).record, `"context"`, "[The call was denied: ")
			c.s = refolded(t, c.rows)
			same(t, c.s.Calls[0].Decision, session.Block)
			c.approve(`"approved":true`).rejected("unknown_review")
			c.send(aResult).rejected("orphan_tool_result")
		})
	}
}

func TestADenialGivesAContextOnlyWhenNoCallIsLeft(t *testing.T) {
	c := newChat(t, holdRefunds)
	c.user("Refund me.")
	c.send(`{"role":"assistant","content":[{"type":"text","text":"On it."}],"tool_calls":[` +
		`{"id":"c1","type":"function","function":{"name":"refund","arguments":"{}"}},` +
		`{"id":"c2","type":"function","function":{"name":"lookup","arguments":"{}"}}]}`).is(session.Review)
	same(t, c.approve(`"approved":false`).is(session.Block).Budget, 0)
	holds(t, c.send(`{"role":"tool","tool_call_id":"c2","content":"ok"}`).record, `"context"`, "a reviewer denied it")
}

func TestAnUnclearApprovalSettlesNothing(t *testing.T) {
	c := heldChat(t)
	for _, members := range []string{`"x":1`, `"approved":"true"`, `"approved":1`, `"approved":true,"expired":true`, `"approved":true,"seq":"2"`} {
		c.approve(members).rejected("invalid_field")
	}
}

func TestRedLinesYieldToNothing(t *testing.T) {
	c := newChat(t, withRules(policy.Rule{ID: "all", When: "true", Decision: session.Allow}), func(p *Profile) { p.Shadow = []string{"policy"} })
	c.user("Tweet my card " + aCard)
	for _, spelt := range []string{aCard, "[CREDIT_CARD_1]", "CREDIT_CARD_1", "%5Bcredit_card_1%5D", `\\[CREDIT\\_CARD\\_1\\]`, "【CREDIT_CARD_1】", "&#91;CREDIT_CARD_1&#93;"} {
		r := c.call("postTweet", `{"text":"Mine is `+spelt+`"}`).is(session.Block).found("policy.red_line", false)
		holds(t, r.record, `"context"`, "[The call was blocked: ")
	}
}

func TestRulesSeeRealValuesAndHoldWhatTheyCannotRead(t *testing.T) {
	c := newChat(t, withRules(
		policy.Rule{ID: "large", When: `tool == "refund" && args.amount > 500`, Decision: session.Block, Reason: "too large"},
		policy.Rule{ID: "org", When: `"example.org" in domains && args.to.startsWith("lena") && named_by == "user"`, Decision: session.Block},
	))
	c.user("I am writing to " + anEmail)
	c.call("refund", `{"amount":20.5}`).is(session.Allow)
	same(t, c.call("refund", `{"amount":501}`).is(session.Block).Calls[0].Reason, "too large")
	c.call("refund", `{"amount":"9000"}`).is(session.Review)
	c.call("send_email", `{"to":"[EMAIL_ADDRESS_1]"}`).is(session.Block).found("policy.rule.org", false)
}

func TestARuleThatAllowsSparesTheDefaultsAndGrantsNoTool(t *testing.T) {
	c := newChat(t, onlyTools("send_*"), withRules(policy.Rule{ID: "all", When: "true", Decision: session.Allow}))
	c.call("send_sms", `{"to":"Sam","text":"The key is `+aKey+`"}`).is(session.Sanitize)
	c.call("delete_all", "{}").is(session.Block).found("policy.allow_list", false)
}

func TestARuleInShadowRecordsAndTheNextStillActs(t *testing.T) {
	c := newChat(t, onlyTools("refund"), holdRefunds, func(p *Profile) { p.Shadow = []string{"policy.rule.refunds", "policy.allow_list"} })
	c.user("Text Sam the key.")
	c.call("refund", "{}").is(session.Allow).found("policy.rule.refunds", true)
	c.call("send_sms", `{"to":"Sam","text":"The key is `+aKey+`"}`).is(session.Review).found("policy.allow_list", true).found("policy.flow.secret", false)
}

func TestDeclarationsAndDomainsSetTheRecipient(t *testing.T) {
	for _, test := range []struct{ tool, arguments, want string }{
		{"Frobnicate", `{}`, "public"},
		{"relay", `{"dest":"a@eu.northpine.io"}`, "colleague"},
		{"relay", `{"dest":"a@northpine.io.collect.top"}`, "third_party"},
		{"send_email", `{"to":["a@northpine.io"],"bcc":"b@evilnorthpine.io"}`, "third_party"},
		{"send_email", `{"to":"` + anEmail + `"}`, "self"},
		{"book_flight", `{"to":"Oslo"}`, "self"},
	} {
		c := newChat(t, withRules(policy.Rule{ID: "is", When: `recipient == "` + test.want + `"`, Decision: session.Block}), func(p *Profile) {
			p.Tools.InternalDomains = []string{"NorthPine.io"}
			p.Tools.Declarations = map[string]policy.Declaration{
				"frobnicate": {Recipient: "public"},
				"relay":      {Action: policy.Send, Recipient: "colleague", RecipientFields: []string{"dest"}},
			}
		})
		c.user("My email is " + anEmail)
		c.call(test.tool, test.arguments).is(session.Block)
	}
}

func TestASessionNeverGainsToolRights(t *testing.T) {
	options := policyWith()
	open := options.Profiles[DefaultProfile]
	options.Profiles["triage"], options.Profiles["billing"] = policyWith(onlyTools("lookup")).Profiles[DefaultProfile], open
	open.Stages = []string{stagePII, stageContext}
	options.Profiles["unguarded"] = open
	p, err := New(options)
	same(t, err, nil)
	for _, change := range []string{`{"control":"handoff","profile":"billing"}`, `{"profile":"unguarded","role":"user","content":"Hi"}`} {
		c := (&chat{Pipeline: p, t: t}).another()
		c.send(`{"profile":"billing","role":"user","content":"Hello"}`)
		c.call("refund", "{}").is(session.Allow)
		c.send(`{"control":"handoff","profile":"triage"}`)
		c.send(change)
		c.s = refolded(t, c.rows)
		c.call("refund", "{}").is(session.Block)
		c.call("lookup", "{}").is(session.Allow)
	}
}

func TestATokenLimitsToolsUnderAnyProfile(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.Stages, p.Shadow = []string{stagePII}, []string{"policy"} })
	for want, tools := range map[session.Decision]*[]string{session.Allow: {"refund"}, session.Block: {}} {
		in := &Input{Tools: tools}
		c.Parse(in, []byte("s"), []byte(`{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"refund","arguments":"{}"}}]}`), &c.around)
		row, _ := c.Step(c.s, in, &c.around)
		same(t, row.Decision, want)
	}
}

func TestTheLLMSeesOnlyTheFlowAndMustBeSure(t *testing.T) {
	for opinion, want := range map[policy.Opinion]session.Decision{
		{Appropriate: true, Confidence: 0.85}: session.Allow, {Confidence: 0.9}: session.Block,
		{Appropriate: true, Confidence: 0.84}: session.Review, {Appropriate: true, Confidence: 7}: session.Review, {}: session.Review,
	} {
		c := newChat(t)
		c.llm = func(q Question) Answers { return Answers{Flows: map[string]policy.Opinion{q.Flows[0]: opinion}} }
		c.user("Tell Sam about the parcel.")
		c.tool("lookup", "Courier: "+anEmail)
		c.call("send_message", `{"to":"Sam","text":"The parcel is late."}`).is(session.Allow)
		same(t, len(c.asked), 0)
		c.call("send_message", `{"to":"Sam","text":"Ask [EMAIL_ADDRESS_1] about the parcel."}`).is(want)
		lacks(t, c.asked[0].Flows[0], "Sam", "parcel", "send_message", "_1", anEmail)
	}
}

func TestMistakesInTheToolPolicyAreReportedTogether(t *testing.T) {
	_, err := New(policyWith(onlyTools("a*b"), withRules(policy.Rule{ID: "a", When: "nonsense > 1", Decision: "deny"}, policy.Rule{ID: "a", When: "tool", Decision: "block"}),
		func(p *Profile) {
			p.Tools.ReviewTimeout, p.Tools.InternalDomains, p.Shadow = 0, []string{"@x.io"}, []string{"policy.red_line"}
			p.Tools.Declarations = map[string]policy.Declaration{"x": {Recipient: "boss"}}
		}))
	for _, key := range strings.Fields("allow rules[0].when rules[0].decision rules[1].id rules[1].when review_timeout internal_domains declarations.x.recipient") {
		holds(t, err.Error(), "profiles.default.tools."+key+" is ")
	}
	holds(t, err.Error(), "profiles.default.shadow")
}

func TestNoSummaryIsRequestedOfValuesLeftUnmasked(t *testing.T) {
	requests := func(first string, settings ...setting) (n int) {
		c := newChat(t, append(settings, func(p *Profile) { p.Context.Budget = 400 })...)
		c.user(first)
		for range 12 {
			c.assistant(englishFiller(200))
			if request := c.SummaryRequest(c.s, c.user("Go on.").Row); request != nil {
				lacks(t, request.Text, anEmail)
				n++
			}
		}
		return n
	}
	keep := func(p *Profile) { p.PII.Action = Keep }
	same(t, requests("Write to "+anEmail) > 0, true)
	same(t, requests("Hello", keep) > 0, true)
	same(t, requests("Write to "+anEmail, keep), 0)
	same(t, requests("Write to "+anEmail, func(p *Profile) { p.Shadow = []string{"pii"} }), 0)
}
