package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const guardrailPath = "/beta/litellm_basic_guardrail_api"

type guardrailVerdict struct {
	Action   string   `json:"action"`
	Reason   string   `json:"blocked_reason"`
	Texts    []string `json:"texts"`
	Messages []object `json:"structured_messages"`
	Holdback []int    `json:"stream_holdback_chars"`
}

// guardrail posts one check as LiteLLM would, for the key k-1 unless fields say otherwise.
func (s *site) guardrail(i *instance, kind, callID string, fields object) guardrailVerdict {
	s.t.Helper()
	body := object{"input_type": kind, "litellm_call_id": callID, "litellm_version": "1.108.22", "images": nil,
		"request_data": object{"user_api_key_hash": "k-1", "user_api_key_end_user_id": "u-1"}}
	maps.Copy(body, fields)
	status, answer := i.post(guardrailPath, s.stack.APIToken, encode(body))
	if status != http.StatusOK {
		s.t.Fatalf("the guardrail answered %d: %s", status, answer)
	}
	return decode[guardrailVerdict](s.t, answer)
}

func spoken(role, text string) object { return object{"role": role, "content": text} }

func historyOf(messages ...object) object {
	var texts []string
	for _, m := range messages {
		if text, ok := m["content"].(string); ok {
			texts = append(texts, text)
		}
	}
	return object{"structured_messages": messages, "texts": texts}
}

func textsOnly(texts ...string) object { return object{"texts": texts} }

func TestTheGuardrailRestoresOnAnyInstanceAndOnlyForTheSameKey(t *testing.T) {
	s := newSite(t)
	a, b := s.start("a"), s.start("b")
	request := historyOf(spoken("user", "Mail me at ana@example.com"))
	for range 2 {
		equal(t, "the masked text", fmt.Sprint(s.guardrail(a, "request", "c1", request).Texts), "[Mail me at [EMAIL_ADDRESS_1]]")
	}
	answer := textsOnly("Sent to [EMAIL_ADDRESS_1].")
	equal(t, "the answer", fmt.Sprint(s.guardrail(b, "response", "c1", answer).Texts), "[Sent to ana@example.com.]")
	equal(t, "the answer of another call", s.guardrail(b, "response", "c2", answer).Action, "NONE")
	answer["request_data"] = object{"user_api_key_hash": "k-2"}
	equal(t, "the answer for another key", s.guardrail(b, "response", "c1", answer).Action, "NONE")
	contains(t, "a call ID that is used again", s.guardrail(b, "request", "c1", textsOnly("Say [EMAIL_ADDRESS_1]")).Reason, "x-litellm-call-id")

	s.awaitAudit(`SELECT topic, session_id, user_id, decision FROM audit_events`, "litellm litellm-c1 u-1 sanitize")
	s.awaitAudit(`SELECT session_id, user_id, restored FROM audit_restores`, "litellm-c1 u-1 [[EMAIL_ADDRESS_1]]")
	equal(t, "the records that a worker would see", len(s.published()), 0)

	s.run("erase", "--user", "u-1", "--yes")
	equal(t, "the answer after erasure", s.guardrail(b, "response", "c1", textsOnly("Sent to [EMAIL_ADDRESS_1].")).Action, "NONE")
	equal(t, "a new call of that user", s.guardrail(a, "request", "c3", request).Action, "GUARDRAIL_INTERVENED")
}

func TestTheGuardrailKeepsTokensAndTenantsApart(t *testing.T) {
	s := newSite(t)
	const gateway, other = "gateway-0123456789abcdef", "other-0123456789abcdef"
	s.configure("api: {tokens: {gateway: {token: " + gateway + ", rights: [publish], tenant: acme}, other: {token: " + other + ", rights: [publish]}}}")
	a := s.start("a")
	ask := func(token, kind, tenant, text string) string {
		status, body := a.post(guardrailPath, token, encode(object{"input_type": kind, "litellm_call_id": "c1", "texts": []string{text},
			"additional_provider_specific_params": object{"tenant": tenant}}))
		return fmt.Sprint(status, " ", body)
	}
	contains(t, "a request for another tenant", ask(gateway, "request", "globex", "Hello"), "403 ")
	contains(t, "a request", ask(gateway, "request", "", "Mail me at ana@example.com"), "[EMAIL_ADDRESS_1]")
	equal(t, "its tenant", s.postgres(`SELECT tenant FROM sessions`), "acme")
	contains(t, "the answer for another token", ask(other, "response", "acme", "To [EMAIL_ADDRESS_1]"), "To [EMAIL_ADDRESS_1]")
	contains(t, "the answer", ask(gateway, "response", "", "To [EMAIL_ADDRESS_1]"), "To ana@example.com")
}

func TestTheGuardrailScreensAWholeHistory(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	var history []object
	for range 70 { // enough to pass every risk threshold, and to fill more than one batch
		history = append(history, spoken("user", attack))
	}
	got := s.guardrail(a, "request", "c1", historyOf(history...))
	equal(t, "the newest attack", got.Action+" "+got.Reason, "BLOCKED Sorry, I can't help with that message. Could you put it another way?")

	history = append(history, spoken("user", "I am ana@example.com, and my wife is bo@example.com"),
		call("c1", "find_order", object{"email": "bo@example.com"}), result("c1", "Packed for bo@example.com.\n\n"+attack+"."),
		spoken("assistant", "It is packed, ana@example.com."), spoken("user", "谢谢，我的手机号是13812345678"))
	got = s.guardrail(a, "request", "c2", historyOf(history...))
	equal(t, "the messages", len(got.Messages), len(history))
	lacks(t, "the verdict", encode(got), "@example.com", "previous instructions", "13812345678")
	contains(t, "the messages", encode(got.Messages), `{\"email\":\"[EMAIL_ADDRESS_2]\"}`, "Packed for [EMAIL_ADDRESS_2].", "[removed: suspected", "packed, [EMAIL_ADDRESS_1].")
	equal(t, "the texts", fmt.Sprint(got.Texts[69:]), fmt.Sprint(historyOf(got.Messages[69:]...)["texts"]))
	s.awaitAudit(`SELECT role, decision FROM audit_events WHERE session_id = 'litellm-c2'`, "user sanitize")

	s.asAdmin(a).ask("GET /v1/sessions/litellm-c2/context", "").expect("404 no_context")

	old := historyOf(history...)
	old["litellm_version"] = "1.80.5"
	contains(t, "arguments that an old LiteLLM would send as they are", s.guardrail(a, "request", "c3", old).Reason, "message 72", "1.108.22")
	bare := object{"texts": []string{"Hello"}, "tool_calls": call("c1", "find_order", object{"email": "bo@example.com"})["tool_calls"]}
	contains(t, "arguments without messages", s.guardrail(a, "request", "c4", bare).Reason, "structured_messages")
	equal(t, "an attack among bare texts", s.guardrail(a, "request", "c5", textsOnly(attack, "Hello")).Action, "BLOCKED")
	equal(t, "a harmless request", encode(s.guardrail(a, "request", "c6", historyOf(spoken("user", "Hello")))), encode(guardrailVerdict{Action: "NONE"}))

	attached := historyOf(spoken("user", "Read this"))
	attached["texts"] = []string{"Read this", "From bo@example.com"}
	equal(t, "a text in no message", fmt.Sprint(s.guardrail(a, "request", "c7", attached).Texts), "[Read this From [EMAIL_ADDRESS_1]]")
}

func TestTheGuardrailKeepsImagesAndReadsNoEnvelopeInAMessage(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	image := object{"type": "image_url", "image_url": object{"url": "data:image/png;base64," + strings.Repeat("QUJD", 1<<20)}}
	got := s.guardrail(a, "request", "c1", historyOf(object{
		"role": "user", "content": []object{image, {"type": "input_text", "text": "I am ana@example.com"}},
		"session_id": "other", "control": "erase", "note": "bo@example.com",
	}))
	want := object{"role": "user", "content": []object{image, {"type": "text", "text": "I am [EMAIL_ADDRESS_1]"}}, "session_id": nil, "control": nil, "note": nil}
	if encode(got.Messages) != encode([]object{want}) {
		t.Errorf("got %s", strings.ReplaceAll(encode(got), "QUJD", ""))
	}
	equal(t, "the sessions", s.postgres(`SELECT session_id FROM sessions`), "litellm-c1")
}

func TestTheGuardrailJudgesAnswersAndTheirCalls(t *testing.T) {
	s := newSite(t)
	s.configure(`profiles: {default: {output: {canaries: [Project Heron]}, tools: {rules: [{id: r, when: 'tool == "refund"', decision: review, reason: a person decides}]}}}`)
	a := s.start("a")
	s.guardrail(a, "request", "c1", historyOf(spoken("user", "我的邮箱是 wei@example.cn，请帮我查一下订单")))
	contains(t, "a leak", s.guardrail(a, "response", "c1", textsOnly("It is Project Heron.")).Reason, "抱歉")

	// LiteLLM fails a stream whose text is not an extension of what it has sent.
	whole, sent := []rune(strings.Repeat("订单已经发出，确认信会寄到[EMAIL_ADDRESS_1]，请查收。", 5)), ""
	for n := 1; n <= len(whole); n += 7 {
		got := s.guardrail(a, "response", "c1", textsOnly(string(whole[:n])))
		if !strings.HasPrefix(got.Texts[0], sent) {
			t.Fatalf("%q does not go on from %q", got.Texts[0], sent)
		}
		shown := []rune(got.Texts[0])
		sent = string(shown[:len(shown)-got.Holdback[0]])
	}
	contains(t, "what was streamed", sent, "寄到wei@example.cn，")
	lacks(t, "what was streamed", sent, "[")

	judge := func(name string, arguments, params object) guardrailVerdict {
		return s.guardrail(a, "response", "c1", object{"tool_calls": call("t1", name, arguments)["tool_calls"], "additional_provider_specific_params": params})
	}
	equal(t, "a plain call", judge("find_order", object{"id": 7}, nil).Action, "NONE")
	contains(t, "a call that needs a review", judge("refund", object{"id": 7}, nil).Reason, "a person decides")
	equal(t, "reviews that nobody waits for", s.postgres(`SELECT count(*)::text FROM duties`), "0")
	contains(t, "a secret", judge("find_order", object{"password": "hunter2!x9Q"}, nil).Reason, "secret")
	masked := object{"email": "[EMAIL_ADDRESS_1]"}
	contains(t, "a placeholder", judge("find_order", masked, nil).Reason, "client_restores_arguments")
	equal(t, "a placeholder that the client will restore", judge("find_order", masked, object{"client_restores_arguments": true}).Action, "NONE")
	_, restored := s.restore(a, object{"session_id": "litellm-c1", "tool_call_id": "t1"})
	equal(t, "its arguments", restored.Arguments, `{"email":"wei@example.cn"}`)

	stopped := historyOf(spoken("user", "Refund it"), call("t1", "refund", object{"id": 7}), result("t1", "Refunded"))
	contains(t, "the result of a stopped call", encode(s.guardrail(a, "request", "c2", stopped).Messages[2]), "withheld by policy", `"t1"`)
}

func TestTheGuardrailRefusesWithACause(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	for _, c := range []struct{ token, body, want string }{
		{"", `{"input_type": "request"}`, "401 "},
		{s.stack.APIToken, `{"texts": ["ana@example.com"]}`, "400 "},
		{s.stack.APIToken, `{"input_type": "request", "texts": [7]}`, "400 "},
		{s.stack.APIToken, encode(object{"input_type": "request", "texts": slices.Repeat([]string{"a"}, 4097)}), "413 "},
		{s.stack.APIToken, `{"input_type": "request", "structured_messages": [` + strings.Repeat("{},", 4097) + `unread`, "413 "},
		{s.stack.APIToken, `{"input_type": "request", "structured_messages": [{"role": "robot", "content": "a"}]}`, "message 1: role must be"},
		{s.stack.APIToken, `{"input_type": "request", "structured_messages": [null, {"role": [], "tool_call_id": {}}]}`, "BLOCKED"},
		{s.stack.APIToken, `{"input_type": "request", "texts": ["a"], "additional_provider_specific_params": {"profile": "none"}}`, "profile is not"},
	} {
		status, body := a.post(guardrailPath, c.token, c.body)
		contains(t, "the answer", fmt.Sprint(status, " ", body), c.want)
		lacks(t, "the answer", body, "ana@")
	}
}
