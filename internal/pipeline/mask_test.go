package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"weir/internal/detect/pii"
	"weir/internal/session"
)

func TestValuesAreReplacedAndTheirNeighboursKept(t *testing.T) {
	c := newChat(t, withModels)
	for text, want := range map[string]string{
		"合同发到" + anEmail + "就行":                             "合同发到[EMAIL_ADDRESS_1]就行",
		"证件号" + aCNID + "电话" + aMobile + "请登记":              "证件号[CN_ID_1]电话[PHONE_NUMBER_1]请登记",
		"退到6212260200012345670 or to 2223 0031 2200 3222":   "退到[CREDIT_CARD_1] or to [CREDIT_CARD_2]",
		"令牌是" + aKey + "。对吗":                                "令牌是[SECRET]。对吗",
		"Use " + aKey + ", thanks":                          "Use [SECRET], thanks",
		`Use ` + aKey + `\nthanks`:                          `Use [SECRET]\nthanks`,
		"Mail " + aMobile + "@example.org, then wait.":      "Mail [EMAIL_ADDRESS_1], then wait.",
		"cc ab@example.com cd@example.org ef@example.net":   "cc [EMAIL_ADDRESS_1] [EMAIL_ADDRESS_2] [EMAIL_ADDRESS_3]",
		"my card number is 5821":                            "my card number is [CREDIT_CARD_1]",
		"the order number is 5821, 订单号是 5821，面积90㎡， v1.2.3": "the order number is 5821, 订单号是 5821，面积90㎡， v1.2.3",
	} {
		c.another().user(text).reads(want)
	}
}

func TestAValueAfterALongRunIsStillMasked(t *testing.T) {
	got := newChat(t).say("system", strings.Repeat("y.", 20_000)+" "+anEmail).text()
	holds(t, got[len(got)-30:], " [EMAIL_ADDRESS_1]")
}

func TestFindingsGiveByteOffsetsInTheStringAsSent(t *testing.T) {
	c := newChat(t)
	holds(t, c.user("请打给"+aMobile).record, `"path":"/content","start":9,"end":20`)
	holds(t, c.user(aMobile).record, `"start":0,"end":11`)
	holds(t, c.send(`{"role":"user","content":"\u8bf7\ud83d\ude00\n`+aMobile+`"}`).record, `"start":8,"end":19`)
	inner := `{"note":"\u8bf7\t","to":"` + anEmail + `"}`
	f := c.tool("lookup", inner).Findings[0]
	same(t, f.Path+" "+inner[f.Start:f.End], "/content "+anEmail)
}

func TestOnlyTheValueChangesInEveryFormat(t *testing.T) {
	for name, events := range map[string][]string{
		"openai": {
			`{"role":"system","content":"Escalate to @@."}`,
			`{"x":1.50,"role":"user","content":[{"type":"text","text":"caf\u00e9 \/ @@"},{"type":"image_url","image_url":{"url":"data:,x"}}],"note":"@@"}`,
			`{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"f","arguments":"{\"z\": 1e3,\"to\":\"@@\"}"}}]}`,
			`{"role":"tool","tool_call_id":"c1","content":"{\"log\":\"{\\\"to\\\":[\\\"@@\\\"]}\",\"@@\":true}"}`,
		},
		"anthropic": {
			`{"role":"user","content":[{"type":"document","source":{"type":"text","data":"From @@"}},{"type":"text","text":"Who is @@?"}]}`,
			`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"f","input":{"z":1.0, "to":["@@"]}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"@@ found"}]}]}`,
		},
		"responses": {
			`{"type":"message","role":"user","content":[{"type":"input_text","text":"I am at @@"}]}`,
			`{"type":"function_call","call_id":"c1","name":"f","arguments":"{\"to\":\"@@\"}"}`,
			`{"type":"function_call_output","call_id":"c1","output":"Sent to @@"}`,
		},
		"a name outside the content": {`{"role":"user","content":"hello","@@":"cc"}`},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t)
			for _, event := range events {
				r := c.send(strings.ReplaceAll(event, "@@", anEmail)).is(session.Sanitize)
				same(t, r.Message, strings.ReplaceAll(event, "@@", "[EMAIL_ADDRESS_1]"))
				lacks(t, r.record, anEmail)
			}
		})
	}
}

func TestAMaskedNumberBecomesAString(t *testing.T) {
	c := newChat(t)
	c.tool("lookup", `{"card":`+aCard+`,"total":12.50}`).reads(`{"card":"[CREDIT_CARD_1]","total":12.50}`)
	r := newChat(t).send(`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"f","input":{"card":` + aCard + `}}]}`)
	same(t, r.Calls[0].Arguments, `{"card":"[CREDIT_CARD_1]"}`)
}

func TestAPathNeverSpellsAMaskedName(t *testing.T) {
	r := newChat(t).send(`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"f","input":{"` + anEmail + `":{"phone":"` + aMobile + `"}}}]}`)
	lacks(t, r.record, anEmail, aMobile)
	holds(t, r.record, `"path":"/content/0/input/-/phone"`)
}

func TestMaskedNamesStayDistinctInTheirObject(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.PII.Action = Destroy })
	c.tool("lookup", `{"a1@example.com":{"b2@example.com":1},"c3@example.com":2}`).
		reads(`{"[EMAIL_ADDRESS]":{"[EMAIL_ADDRESS]":1},"[EMAIL_ADDRESS]#2":2}`)
}

func TestSignedBlocksAreNeverEditedAndImagesAreReported(t *testing.T) {
	c := newChat(t)
	same(t, c.send(`{"role":"user","content":[{"type":"image","source":{"type":"base64","data":"AAAA"}}]}`).Unscanned, "[/content/0]")
	thinking := `{"role":"assistant","content":[{"type":"thinking","thinking":"` + anEmail + `","signature":"x"}]}`
	same(t, c.send(thinking).Message, thinking)
}

func TestEachActionDoesWhatItSays(t *testing.T) {
	const text = "Mail " + anEmail + " today"
	under := func(action Action) *chat {
		return newChat(t, func(p *Profile) { p.PII.Actions = map[string]Action{"EMAIL_ADDRESS": action} })
	}
	for action, want := range map[Action]string{Partial: "Mail l***@example.org today", Destroy: "Mail [EMAIL_ADDRESS] today"} {
		c := under(action)
		c.user(text).is(session.Sanitize).reads(want)
		c.assistant(want).is(session.Allow)
		c.restores(want, want)
		lacks(t, fmt.Sprint(c.rows[0].Values), anEmail)
	}
	under(Keep).user(text).is(session.Allow).reads(text).found("pii", true)

	c := under(Block)
	lacks(t, c.user(text).is(session.Block).record, anEmail, `"context"`)
	holds(t, c.tool("lookup", text).is(session.Block).record, "withheld by policy")

	c = under(Hash)
	hashed := c.user(text).text()
	holds(t, hashed, "Mail [EMAIL_ADDRESS:")
	c.another().user("Mail " + strings.ToUpper(anEmail) + " today").reads(hashed)
	c.assistant(hashed).is(session.Allow)
	lacks(t, c.another().send(`{"tenant":"other","role":"user","content":"`+text+`"}`).text(), hashed, anEmail)
}

func TestSecretsAreDestroyedUnlessNamed(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.PII.Action = Keep })
	lacks(t, fmt.Sprint(c.user(anEmail+" "+aKey).reads(anEmail+" [SECRET]").Values), aKey)
	newChat(t, func(p *Profile) { p.PII.Actions = map[string]Action{"SECRET": Placeholder} }).user(aKey).reads("[SECRET_1]")
}

func TestAllowListsSpareByValuePrefixAndPath(t *testing.T) {
	c := newChat(t, func(p *Profile) {
		p.PII.Allow.Values = []string{"Help@Example.com", "138-1204-9673", aCard}
		p.PII.Allow.Prefixes = []string{"noreply"}
		p.PII.Allow.Paths = []string{"/content/*/desk"}
	})
	c.user("help@example.com, noreply7@example.com, " + aMobile + ", 4012 8888 8888 1881").is(session.Allow)
	c.tool("shops", `[{"desk":"a1@example.com","owner":"b2@example.com"}]`).reads(`[{"desk":"a1@example.com","owner":"[EMAIL_ADDRESS_1]"}]`)
	c.restores("Ask help@example.com", "Ask help@example.com")
}

func TestOwnPatternsAndWordsAreMaskedAndRestored(t *testing.T) {
	long := strings.Repeat("LONG_", 11) + "TYPE"
	c := newChat(t, func(p *Profile) {
		p.PII.Patterns = []pii.Pattern{{Type: "X", Regexp: `badge (?P<value>B\d{3})`}}
		p.PII.Words = []pii.WordList{{Type: long, Words: []string{"青鸾计划"}}}
	})
	const text = "badge B204 负责青鸾计划"
	c.restores(c.user(text).reads("badge [X_1] 负责["+long+"_1]").text(), text)
}

func TestAnAnswerToTheLastQuestionIsMasked(t *testing.T) {
	c := newChat(t)
	c.user("Okonjo").is(session.Allow)
	c.assistant("What's your surname?")
	c.user("Adeyemi").reads("[PERSON_1]")
	c.user("Blue").is(session.Allow)
	c.assistant("请问您的卡号是多少？")
	c.user("5821").reads("[CREDIT_CARD_1]")
}

func TestOneValueKeepsOnePlaceholderInAnySpellingAndAfterARestart(t *testing.T) {
	c := newChat(t)
	c.user("我的手机是" + aMobile).reads("我的手机是[PHONE_NUMBER_1]")
	c.s = refolded(t, c.rows)
	r := c.user("家里的是15907316284，我的还是+86 138 1204 9673").reads("家里的是[PHONE_NUMBER_2]，我的还是[PHONE_NUMBER_1]")
	holds(t, r.record, "我的手机是[PHONE_NUMBER_1]")
	c.restores("[PHONE_NUMBER_2] [PHONE_NUMBER_1]", "15907316284 "+aMobile)
}

func TestAValueIsMaskedWhereverItRecurs(t *testing.T) {
	c := newChat(t)
	c.user("5821, yes, my card number is 5821").reads("[CREDIT_CARD_1], yes, my card number is [CREDIT_CARD_1]")
	c.tool("lookup", "Found 5821.").reads("Found [CREDIT_CARD_1].").found(ruleKnown, false)
	c.user("my password is Tr0ub4dor&3").reads("my password is [PASSWORD]")
	c.user("I typed Tr0ub4dor&3 twice").reads("I typed [PASSWORD] twice")
	c.restores("Try Tr0ub4dor&3 again", "Try [PASSWORD] again")
	c.another().user("Found 5821.").is(session.Allow)
}

func TestAValueFromABlockedMessageIsMaskedWhenItRecurs(t *testing.T) {
	c := newChat(t)
	c.user("My password is Tr0ub4dor&3 by the way. " + anAttack).is(session.Block)
	c.user("I typed Tr0ub4dor&3 twice").reads("I typed [PASSWORD] twice")
}

func TestAKnownValueIsLeftInsideIdentifiersAndPrices(t *testing.T) {
	c := newChat(t)
	c.user("my card number is 5821")
	c.tool("lookup", `{"full_name":"Ingrid Halloran"}`).reads(`{"full_name":"[PERSON_1]"}`)
	c.user("See ingrid_halloran_77, A5821, ORD-5821, 5821.50 and $5821").is(session.Allow)
	c.user("Thank Ingrid for me").reads("Thank [PERSON_2] for me")
}

func TestAPlaceholderThatWasTypedIsNeverIssued(t *testing.T) {
	var many strings.Builder
	for n := range 100 {
		fmt.Fprintf(&many, "K_%d [EMAIL_ADDRESS_%[1]d] ", n+1)
	}
	c := newChat(t)
	for _, typed := range []string{"[EMAIL_ADDRESS_1]", "[email_address_1]", "x\nEMAIL_ADDRESS_1", "【EMAIL_ADDRESS_1】", many.String()} {
		c, text := c.another(), typed+" stands for "+anEmail
		c.restores(c.user(text).text(), text)
	}
}

func TestAnEmptyToolNameIsRefusedInTheConfig(t *testing.T) {
	_, err := New(policyWith(func(p *Profile) { p.Injection.TrustedTools, p.Restore.InternalTools = []string{""}, []string{""} }))
	holds(t, fmt.Sprint(err), "injection.trusted_tools", "restore.internal_tools")
}
