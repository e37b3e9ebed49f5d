package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"weir/internal/audit"
)

func TestAPIRoutesAndControlsEachNeedTheirRight(t *testing.T) {
	rights := []string{"publish", "read", "review", "restore", "erase"}
	s := newSite(t)
	s.configure(heldRefunds + apiTokens("publish: publish", "read: read", "review: review", "restore: restore", "erase: erase"))
	a := s.start("a")
	admin := s.asAdmin(a)
	admin.holdRefund(object{"session_id": "s"})
	s.awaitAudit(`SELECT count() FROM audit_events`, 2)
	const approval = `{"session_id":"s","control":"approval","call_id":"c9","approved":true}`
	for _, c := range []struct{ route, body, allowed string }{
		{"GET /v1/me", "", "publish read review restore erase"},
		{"GET /v1/status", "", "read"},
		{"POST /v1/scan", `{"text":"Hello"}`, "publish read"},
		{"POST /v1/explain", `{"text":"Hello"}`, "read"},
		{"GET /v1/sessions/s", "", "read"},
		{"GET /v1/sessions/s/context", "", "read"},
		{"GET /v1/sessions/s/constraints", "", "read"},
		{"GET /v1/sessions/s/events/1", "", "read"},
		{"POST /v1/restore", `{"session_id":"s","text":"Hello"}`, "restore"},
		{"POST /v1/restore/stream", `{"session_id":"s","text":"Hello"}`, "restore"},
		{"GET /v1/reviews", "", "read review"},
		{"POST /v1/approvals", `{"session_id":"s","call_id":"c9","approved":true}`, "review"},
		{"POST /v1/erasures", `{"session_id":"gone"}`, "erase"},
		{"GET /v1/audit/rules", "", "read"},
		{"POST /v1/audit/hash", `{"text":"Hello"}`, "read"},
		{"POST /beta/litellm_basic_guardrail_api", `{"input_type":"request","texts":["Hello"]}`, "publish"},
		{"POST /v1/events", say("t", "Hello"), "publish"},
		{"POST /v1/events", `{"session_id":"t","control":"stage","stage":"pay"}`, "publish"},
		{"POST /v1/events", `{"session_id":"t","control":"handoff","profile":"default"}`, "publish"},
		{"POST /v1/events", `{"session_id":"t","control":"consent","granted":true}`, "publish"},
		{"POST /v1/events", `{"session_id":"t","control":"reset_risk"}`, "review"},
		{"POST /v1/events", `{"session_id":"t","control":"constraint","add":"No nuts."}`, "review"},
		{"POST /v1/events", `{"session_id":"t","control":"revoke","token_id":"j"}`, "review"},
		{"POST /v1/events", `{"session_id":"t","control":"erase"}`, "erase"},
		{"POST /v1/events", approval, "review"},
		{"POST /v1/events", strings.Replace(approval, `"control":"approval"`, `"\u0063ontrol":"APPROVAL"`, 1), "review"},
		{"POST /v1/events", "\x00\x00\x00\x00\x01" + approval, "review"},
		{"POST /v1/events", `{"specversion":"1.0","data_base64":"` + base64.StdEncoding.EncodeToString([]byte(approval)) + `"}`, "review"},
	} {
		for _, token := range []string{"", apiToken("nobody")} {
			apiClient{instance: a, token: token}.ask(c.route, c.body).expect("401 unauthorized")
		}
		for _, right := range rights {
			reply, want := a.as(right).ask(c.route, c.body), "403 forbidden"
			if reply.what += " " + c.body + " as " + right; slices.Contains(strings.Fields(c.allowed), right) {
				want = "200"
			}
			if reply.expect(want); want == "200" && c.body != "" && !strings.Contains(c.body, "c9") && !strings.Contains(c.body, "specversion") {
				lacks(t, reply.what, reply.body, `"reject"`)
			}
		}
	}
	equal(t, "a key as LiteLLM sends it", apiClient{instance: a}.with("x-api-key", apiToken("read")).ask("GET /v1/me", "").ok(), `{"name":"read","rights":["read"]}`)
	equal(t, "WEIR_API_TOKEN", admin.ask("GET /v1/me", "").ok(), `{"name":"admin","rights":["publish","read","review","restore","erase"]}`)
	a.as("review").ask("POST /v1/events", `{"session_id":"s","control":"approval"}`).expect("400 invalid_request")

	// A control is not a way to take over a session, to sign as someone else, or to read an earlier record.
	settled := a.as("review").publish(`{"session_id":"s","control":"approval","call_id":"c1","approved":false,"reviewer":"admin","user_id":"eve","tier":"gold"}`)
	contains(t, "an approval as an event", settled.raw, `"reviewer":"review/admin"`, "a reviewer denied it")
	lacks(t, "an approval as an event", settled.raw, "eve\"", "gold", `"context"`)
	admin.publish(encode(object{"session_id": "s", "event_id": "e", "role": "user", "content": "Hello"}))
	equal(t, "a repeat", a.as("review").ask("POST /v1/events?duplicate=first", `{"session_id":"s","event_id":"e","control":"reset_risk"}`).record().Decision, "duplicate")
}

func TestAPITokenBoundToATenantSeesAndTouchesNoOther(t *testing.T) {
	s := newSite(t)
	s.configure(heldRefunds + apiTokens("acme: publish, read, review, restore, erase; tenant: acme"))
	a := s.start("a")
	admin, acme := s.asAdmin(a), a.as("acme")
	for _, tenant := range []string{"", "rival"} {
		admin.holdRefund(object{"session_id": "theirs", "tenant": tenant, "user_id": "stranger"})
		admin.publish(encode(object{"session_id": "attacked", "tenant": tenant, "user_id": "stranger", "role": "user", "content": attack}))
		admin.ask("POST /v1/restore", encode(object{"session_id": "theirs", "tenant": tenant, "text": "[EMAIL_ADDRESS_1]"})).ok()
	}
	s.awaitAudit(`SELECT count() FROM audit_events`, 6)
	s.awaitAudit(`SELECT count() FROM audit_restores`, 2)
	for _, question := range audit.Questions {
		params := object{}
		if question.Required == "hash" {
			params["text"] = attack
		} else if question.Required != "" {
			params[question.Required] = "theirs"
		}
		rows := func(c apiClient) int {
			return len(decode[object](t, c.ask("POST /v1/audit/"+question.Name, encode(params)).ok())["rows"].([]any))
		}
		if all, own := rows(admin), rows(acme); all == 0 || own != 0 {
			t.Errorf("%s has %d rows for all tenants, and %d for one with no events", question.Name, all, own)
		}
	}

	acme.holdRefund(object{"session_id": "ours", "user_id": "ana"})
	for _, named := range []string{`"tenant":null,`, `"tenant":"",`, `"tenant":"acme",`, ``} {
		contains(t, "an event with "+named, acme.publish(`{`+named+`"session_id":"more","role":"user","content":"Hello"}`).raw, `"tenant":"acme"`)
	}
	equal(t, "all reviews", admin.waiting(""), "/theirs/c1 rival/theirs/c1 acme/ours/c1")
	equal(t, "those with no tenant", admin.waiting("?tenant="), "/theirs/c1")
	equal(t, "its reviews", acme.waiting("")+" "+acme.waiting("?tenant="), "acme/ours/c1 acme/ours/c1")
	contains(t, "its own vault", acme.ask("POST /v1/restore", `{"session_id":"ours","text":"[EMAIL_ADDRESS_1]"}`).ok(), "ana@example.com")

	for _, c := range []struct{ route, body, unnamed string }{
		{"GET /v1/sessions/theirs?tenant=%s", "", "404 unknown_session"},
		{"GET /v1/sessions/theirs/context?tenant=%s", "", "404 unknown_session"},
		{"GET /v1/sessions/theirs/constraints?tenant=%s", "", "404 unknown_session"},
		{"GET /v1/sessions/theirs/events/1?tenant=%s", "", "404 unknown_session"},
		{"GET /v1/reviews?tenant=%s", "", "200"},
		{"GET /v1/audit/search?tenant=%s", "", "200"},
		{"POST /v1/audit/search", `{"tenant":"%s"}`, "200"},
		{"POST /v1/restore", `{"session_id":"theirs","tenant":"%s","text":"[EMAIL_ADDRESS_1]"}`, "404 unknown_session"},
		{"POST /v1/restore/stream", `{"session_id":"theirs","tenant":"%s","text":"[EMAIL_ADDRESS_1]"}`, "404 unknown_session"},
		{"POST /v1/approvals", `{"session_id":"theirs","tenant":"%s","call_id":"c1","approved":true}`, "404 unknown_session"},
		{"POST /v1/scan", `{"tenant":"%s","messages":[{"role":"user","content":"Hello"}]}`, "200"},
		{"POST /v1/events", `{"session_id":"theirs","tenant":"%s","role":"user","content":"Hello"}`, "200"},
		{"POST /v1/events", `{"session_id":"theirs","tenant":"%s","role":"robot"}`, "200"},
		{"POST /v1/events", `{"session_id":"theirs","tenant":"%s","control":"erase"}`, "200"},
		{"POST /v1/events", `{"specversion":"1.0","tenant":"acme","data":{"session_id":"theirs","tenant":"%s","control":"revoke"}}`, "400 invalid_request"},
		{"POST /v1/erasures", `{"user_id":"stranger","tenant":"%s"}`, "200"},
	} {
		acme.ask(strings.ReplaceAll(c.route, "%s", "rival"), strings.ReplaceAll(c.body, "%s", "rival")).expect("403 wrong_tenant")
		reply := acme.ask(strings.ReplaceAll(c.route, "%s", ""), strings.ReplaceAll(c.body, "%s", "")).expect(c.unnamed)
		if c.route != "POST /v1/erasures" {
			lacks(t, c.route, reply.body, "stranger")
		}
	}
	guardrail := func(tenant string) apiReply {
		return acme.ask("POST /beta/litellm_basic_guardrail_api", `{"input_type":"request","texts":["Hello"],"additional_provider_specific_params":{"tenant":"`+tenant+`"}}`)
	}
	equal(t, "LiteLLM's route", guardrail("rival").status, 403)
	acme.ask("POST /v1/events", `{"session_id":"theirs"`).expect("400 invalid_request")
	s.settle()
	equal(t, "the others' sessions", s.postgres(`SELECT tenant || '/' || session_id || '/' || events FROM sessions WHERE tenant <> 'acme' ORDER BY tenant, session_id`),
		"/attacked/1\n/theirs/2\nrival/attacked/1\nrival/theirs/2")
	admin.ask("POST /v1/erasures", `{"user_id":"ana"}`).expect("409 tenant_needed")
	contains(t, "its own erasure", acme.ask("POST /v1/erasures", `{"user_id":"ana"}`).ok(), `"tenant":"acme"`, `"sessions":1`)
}

func TestAPIEventsStillNeedTheirJWTAndOperatorsDoNot(t *testing.T) {
	s := newSite(t)
	s.configure(heldRefunds + "auth: {secret: " + securitySecret + ", algorithms: [HS256]}")
	c := s.asAdmin(s.start("a"))
	bound := c.with("Weir-Event-Token", securityToken("ana", "s", object{"fp": "laptop", "scope": "role:* tool:*"}))
	contains(t, "no JWT", c.publish(say("s", "Hello")).raw, "policy.no_token")
	contains(t, "no JWT on a control", c.publish(`{"session_id":"s","control":"consent","granted":true}`).raw, "policy.no_token")
	contains(t, "no fingerprint", bound.publish(say("s", "Hello")).raw, "policy.wrong_fingerprint")
	bound.with("Weir-Fingerprint", "laptop").holdRefund(object{"session_id": "s"})
	lacks(t, "a repeat with no JWT", c.ask("POST /v1/events?duplicate=first", say("s", "Hello")).ok(), "Refund me")
	equal(t, "an approval", c.ask("POST /v1/approvals", `{"session_id":"s","call_id":"c1","approved":true}`).record().Decision, "allow")
	equal(t, "an erasure", c.publish(`{"session_id":"s","control":"erase","user_id":"ana"}`).Decision, "allow")
	c.ask("GET /v1/sessions/s", "").expect("404 unknown_session")
}

func TestAPILimitsHoldForEachTokenApart(t *testing.T) {
	s := newSite(t)
	s.configure("limits: {event_bytes: 2000}\n" + apiTokens("rare: read; rate: 0.001", "single: read; in_flight: 1", "small: read, publish, restore; body_bytes: 100", "hasty: publish; timeout: 1s"))
	a := s.start("a")
	admin := s.asAdmin(a)

	a.as("rare").ask("GET /v1/me", "").ok()
	if wait := a.as("rare").ask("GET /v1/me", "").expect("429 rate_limited").header.Get("Retry-After"); len(wait) < 3 {
		t.Errorf("Retry-After is %q, for a request every 1000 s", wait)
	}

	body, feed := io.Pipe()
	done := make(chan apiReply)
	go func() { done <- a.as("single").stream("POST /v1/scan", body) }()
	_, _ = io.WriteString(feed, `{"text":"Hello`+strings.Repeat(" ", 64<<10)) // a failure shows in the answer
	a.await("the scan to be in flight", func() bool {
		_, metrics := a.get("/metrics")
		return strings.Contains(metrics, "\nweir_api_in_flight 1\n")
	})
	equal(t, "Retry-After", a.as("single").ask("GET /v1/me", "").expect("429 busy").header.Get("Retry-After"), "1")
	admin.ask("GET /v1/me", "").ok()
	_, _ = io.WriteString(feed, `"}`)
	check(t, feed.Close())
	(<-done).ok()
	eventually(t, "the token to be free", func() bool { return a.as("single").ask("GET /v1/me", "").outcome() == "200" })

	long := say("s", strings.Repeat("secret ", 20))
	for _, route := range []string{"/v1/events", "/v1/scan", "/v1/explain", "/v1/audit/hash"} {
		lacks(t, route, a.as("small").ask("POST "+route, long).expect("413 too_large").body, "secret")
	}
	a.as("small").ask("POST /v1/restore/stream", encode(object{"session_id": "s", "text": long})).expect("413 too_large")
	admin.publish(long)
	contains(t, "a long event", admin.ask("POST /v1/events", say("s", strings.Repeat("a", 2000))).expect("413 too_large").body, "limits.event_bytes")

	silent, never := io.Pipe()
	defer func() { _ = never.Close() }()
	go func() { _, _ = io.WriteString(never, "{") }()
	a.as("hasty").stream("POST /v1/events", silent).expect("408 slow_request")

	release, event := s.stallWrites(), encode(object{"session_id": "s", "event_id": "once", "role": "user", "content": "Hello"})
	var late apiReply
	eventually(t, "a request to get as far as publishing", func() bool {
		late = a.as("hasty").ask("POST /v1/events", event)
		return s.lag() > 0
	})
	contains(t, "a time-out", late.expect("504 timeout").body, "may still be processed", "same event_id")
	release()
	retried := admin.publish(event)
	equal(t, "the retry", fmt.Sprint(retried.Decision, retried.Seq), "duplicate2")
}
