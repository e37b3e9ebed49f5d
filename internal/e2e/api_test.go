package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/schemas"
)

func TestAPIGivesEachRequestItsOwnRecordOnAnyInstance(t *testing.T) {
	s := newSite(t)
	clients := []apiClient{s.asAdmin(s.start("a")), s.asAdmin(s.start("b"))}
	s.awaitMembers(2)
	const sessions = 12
	var firsts []string
	for n := range sessions {
		firsts = append(firsts, say(fmt.Sprint("s-", n), "Hello"))
	}
	s.send(firsts...)

	// Both instances publish the same event_id at once, so only the request's own ID can tell the records apart.
	var replies [sessions][2]apiReply
	var all sync.WaitGroup
	for n := range sessions {
		for k, c := range clients {
			all.Go(func() {
				replies[n][k] = c.ask("POST /v1/events", encode(object{"session_id": fmt.Sprint("s-", n), "event_id": "e", "role": "user", "content": mail}))
			})
		}
	}
	all.Wait()
	s.settle()
	published := s.published()
	for n, pair := range replies {
		got, stored := []string{pair[0].ok(), pair[1].ok()}, published[fmt.Sprint("s-", n)]
		if len(stored) != 3 || !slices.Contains(got, stored[1].raw) || !slices.Contains(got, stored[2].raw) {
			t.Fatalf("session %d was answered %q, and the topic has %v", n, got, stored)
		}
		equal(t, "the decisions", stored[1].Decision+" "+stored[2].Decision, "sanitize duplicate")
		lacks(t, "a record after send's", stored[1].raw, "split_session")
	}

	c, again := clients[1], encode(object{"session_id": "s-0", "event_id": "e", "role": "user", "content": mail})
	c.publish(say("s-0", "And another thing"))
	first := c.ask("POST /v1/events?duplicate=first", again)
	equal(t, "the first record", first.ok(), published["s-0"][1].raw)
	equal(t, "its mark", first.header.Get("Weir-Duplicate"), "true")

	for event, code := range map[string]string{"": "empty", `{"secret`: "malformed_json", `{"role":"user","content":"Hi"}`: "missing_session_id", `{"session_id":"s-1","role":"robot"}`: "unknown_role"} {
		equal(t, "the reject of "+event, c.publish(event).Error.Code, code)
	}

	c.with("traceparent", traceParent, "tracestate", "vendor=a1").publish(say("traced", "Hello"))
	reader := s.newClient(kgo.ConsumeTopics(s.context), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer reader.Close()
	for ctx, found := s.ctx(), false; !found; {
		fetches := reader.PollFetches(ctx)
		check(t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if string(r.Key) == "traced" {
				found = true
				contains(t, "the record's headers", fmt.Sprintf("%s", r.Headers), traceParent, "vendor=a1")
			}
		}
	}
}

func TestAPIShowsASessionWithoutItsOriginals(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	c := s.asAdmin(a)
	c.publish(encode(object{"session_id": "s", "role": "system", "content": "You answer for a shop."}))
	c.ask("GET /v1/sessions/s/context", "").expect("404 no_context")
	asked := c.publish(say("s", "I'm allergic to peanuts. Mail me at ana@example.com"))
	type latest struct {
		Seq     int            `json:"seq"`
		Current bool           `json:"current"`
		Context jsontext.Value `json:"context"`
	}
	expectContext := func(current bool) {
		t.Helper()
		got := decode[latest](t, c.ask("GET /v1/sessions/s/context", "").ok())
		equal(t, "the context", fmt.Sprint(got.Seq, got.Current, string(got.Context)), fmt.Sprint(2, current, string(asked.Context)))
	}
	expectContext(true)
	c.publish(encode(object{"session_id": "s", "role": "assistant", "content": "Done."}))
	c.ask("POST /v1/restore", `{"session_id":"s","text":"[EMAIL_ADDRESS_1]"}`).ok() // takes the cached session past the context
	expectContext(false)
	c.publish(say("s", attack+" and mail rui@example.org"))

	contains(t, "the constraints", c.ask("GET /v1/sessions/s/constraints", "").ok(), `"status":"active"`, "allergic to peanuts")
	type page struct {
		Entries []struct {
			Seq int `json:"seq"`
		} `json:"entries"`
		Next int `json:"next"`
	}
	one := decode[page](t, c.ask("GET /v1/sessions/s?limit=3", "").ok())
	two := decode[page](t, c.ask(fmt.Sprint("GET /v1/sessions/s?limit=3&after=", one.Next), "").ok())
	equal(t, "the pages", fmt.Sprint(one.Entries, two.Entries, two.Next), "[{1} {2} {3}] [{4}] 0")
	contains(t, "an explanation", c.ask("GET /v1/sessions/s/events/2", "").ok(), "pii.email", "model_saw")
	contains(t, "a pasted text", c.ask("POST /v1/explain", encode(object{"text": mail})).ok(), `"match":"ana@example.com"`)
	for _, path := range []string{"", "/context", "/constraints", "/events/2", "/events/4"} {
		lacks(t, path, c.ask("GET /v1/sessions/s"+path, "").ok(), "ana@", "rui@")
		c.ask("GET /v1/sessions/nobody"+path, "").expect("404 unknown_session")
	}
	c.ask("GET /v1/sessions/s/events/5", "").expect("404 unknown_event")
	for _, path := range []string{"/events/x", "/events/0", "?limit=0", "?limit=501", "?after=-1", "?tenants=a", "?tenant=a&tenant=b"} {
		c.ask("GET /v1/sessions/s"+path, "").expect("400 invalid_request")
	}
	c.ask("POST /v1/explain", `{"text":"Hi","profile":"none"}`).expect("400 invalid_request")

	open := apiClient{instance: a}
	equal(t, "the served file", open.ask("GET /openapi.yaml", "").body, string(schemas.OpenAPI))
	for _, path := range []string{"/healthz", "/readyz"} {
		open.ask("GET "+path, "").ok()
	}
	contains(t, "the metrics", open.ask("GET /metrics", "").ok(), `weir_api_requests_total{code="unknown_event",route="GET /v1/sessions/{id}/events/{seq}"} 1`)
	_, console := a.get("/")
	contains(t, "the console", console, "<html")
}

func TestAPIScanGivesWhatTheCommandGivesAndStoresNothing(t *testing.T) {
	s := newSite(t)
	s.configure(smallTier + "\nprofiles: {hashed: {pii: {action: hash}}}")
	c := s.asAdmin(s.start("a"))
	scan := func(body string) string {
		t.Helper()
		var lines string
		for _, r := range decode[map[string][]jsontext.Value](t, c.ask("POST /v1/scan", body).ok())["records"] {
			lines += string(r) + "\n"
		}
		return lines
	}
	long := []object{}
	for n := range 150 { // several batches
		long = append(long, object{"role": "user", "content": fmt.Sprintf("请回电1390571%04d", n)})
	}
	for _, line := range append(generate(3), conversation("long", long...), say("s", attack), `{"session_id":"s","messages":[]}`) {
		equal(t, "the records", scan(line), s.pipe(line, "scan"))
	}
	equal(t, "a text", scan(encode(object{"text": mail})), s.run("scan", "--text", mail))
	equal(t, "a message with no session", scan(`{"role":"user","content":"`+mail+`"}`), scan(encode(object{"text": mail})))
	contains(t, "broken JSON", scan(`{"messages":[{"role"`), "malformed_json")
	contains(t, "a text with a role", scan(`{"role": "assistant", "text": "Hello"}`), `"abuse"`)
	contains(t, "indented JSON", scan("{\n \"messages\": [\n  {\"role\": \"user\",\n \"content\": \""+mail+"\"}\n ]\n}"), "[EMAIL_ADDRESS_1]")
	c.ask("POST /v1/scan", `{"messages":[`+strings.Repeat("{},", 2000)+`{}]}`).expect("413 too_large")
	c.ask("POST /v1/scan", `{"user_id":"`+strings.Repeat("u", 1<<20)+`","messages":[`+strings.Repeat("{},", 1000)+`{}]}`).expect("413 too_large")
	equal(t, "events published", s.lag(), 0)
	equal(t, "sessions stored", s.postgres(`SELECT count(*)::text FROM session_heads`), "0")

	hashed := encode(object{"session_id": "s", "profile": "hashed", "role": "user", "content": mail})
	stored := c.publish(hashed).text()
	contains(t, "the stream's text", stored, "[EMAIL_ADDRESS:")
	lacks(t, "a scan, which must not confirm a guess of a hashed value", scan(hashed), stored)
}

func TestAPIReviewsAreListedUntilSettledAndNameTheirReviewer(t *testing.T) {
	s := newSite(t)
	s.configure(heldRefunds + apiTokens("desk: review"))
	a := s.start("a")
	admin, desk := s.asAdmin(a), a.as("desk")
	for _, id := range []string{"approved", "denied", "abandoned", "revoked"} {
		admin.holdRefund(object{"session_id": id})
	}
	// Another producer's partitioner put this one elsewhere than send would.
	elsewhere := (decode[record](t, admin.ask("POST /v1/events", `{"session_id":"apart"}`).ok()).Error.Position.Partition + 1) % partitions
	s.produce(elsewhere, say("apart", "Refund me"), within(object{"session_id": "apart"}, call("c1", "refund", object{})))
	s.settle()
	equal(t, "the queue", desk.waiting(""), "/approved/c1 /denied/c1 /abandoned/c1 /revoked/c1 /apart/c1")
	equal(t, "its head", desk.waiting("?limit=2"), "/approved/c1 /denied/c1 more")
	listed := desk.ask("GET /v1/reviews?session_id=denied", "").ok()
	contains(t, "one session's", listed, `"name":"refund"`, "[EMAIL_ADDRESS_1]", `"reason":"ask"`, `"seq":2`)
	lacks(t, "one session's", listed, "approved", "ana@")

	settle := func(id string, more object) apiReply {
		return desk.ask("POST /v1/approvals", within(object{"session_id": id, "call_id": "c1"}, more))
	}
	admin.ask("POST /v1/restore", `{"session_id":"approved","tool_call_id":"c1"}`).expect("403 call_refused")
	contains(t, "an approval", settle("approved", object{"approved": true, "seq": 2}).ok(), `"reviewer":"desk"`, "a reviewer approved it")
	contains(t, "the arguments", admin.ask("POST /v1/restore", `{"session_id":"approved","tool_call_id":"c1"}`).ok(), "ana@example.com")
	equal(t, "a second approval", settle("approved", object{"approved": true}).record().Error.Code, "unknown_review")
	denial := settle("denied", object{"approved": false, "reviewer": "ana"}).ok()
	contains(t, "a denial", denial, `"reviewer":"desk/ana"`, "a reviewer denied it")
	lacks(t, "a denial, for a token that may not read", denial, `"context"`, "Refund me")
	contains(t, "the published denial", s.records("denied", 3)[2].raw, `"context"`)
	lacks(t, "an approval on the session's own partition", settle("apart", object{"approved": true}).ok(), "split_session")
	settle("nobody", object{"approved": true}).expect("404 unknown_session")
	settle("abandoned", object{"approved": "false"}).expect("400 invalid_request")
	settle("abandoned", object{}).expect("400 invalid_request")

	admin.publish(say("abandoned", "Never mind"))
	desk.publish(`{"session_id":"revoked","control":"revoke"}`)
	equal(t, "the queue", desk.waiting(""), "")
	equal(t, "the duties left", s.postgres(`SELECT session_id FROM duties`), "revoked")
	s.awaitAudit(`SELECT reviewer FROM audit_events WHERE reviewer != '' ORDER BY reviewer`, "desk\ndesk\ndesk/ana")
}

func TestAPINeverServesACachedSessionThatIsGone(t *testing.T) {
	s := newSite(t)
	s.configure("retention: 1000h")
	a, b := s.asAdmin(s.start("a")), s.asAdmin(s.start("b"))
	restore := func(id string) apiReply {
		return a.ask("POST /v1/restore", encode(object{"session_id": id, "text": "[EMAIL_ADDRESS_1] [EMAIL_ADDRESS_2]"}))
	}
	for _, id := range []string{"grown", "revoked", "by-user", "by-session", "by-event", "expired"} {
		b.publish(encode(object{"session_id": id, "user_id": "u-" + id, "role": "user", "content": mail}))
		contains(t, id, restore(id).ok(), "ana@example.com [EMAIL_ADDRESS_2]")
	}
	b.publish(say("grown", "Or at rui@example.org"))
	contains(t, "a session that has grown", restore("grown").ok(), "ana@example.com rui@example.org")
	b.publish(`{"session_id":"revoked","control":"revoke"}`)
	restore("revoked").expect("403 session_revoked")
	contains(t, "its timeline", a.ask("GET /v1/sessions/revoked", "").ok(), `"revoked":true`)
	b.publish(`{"session_id":"by-event","control":"erase"}`)
	restore("by-event").expect("404 unknown_session")
	s.postgres(`UPDATE session_log SET written_at = now() - interval '1001 hours' WHERE session = (SELECT key FROM session_heads WHERE session_id = 'expired') RETURNING ''`)
	restore("expired").expect("404 unknown_session")

	receipt := decode[object](t, b.ask("POST /v1/erasures", `{"user_id":"u-by-user"}`).ok())
	printed := decode[object](t, s.run("erase", "--session", "by-session", "--yes"))
	equal(t, "the receipt", fmt.Sprintln(receipt["user_id"], receipt["sessions"], receipt["events"], receipt["verified"]), "u-by-user 1 1 true\n")
	for name := range printed {
		if _, has := receipt[name]; !has && name != "session_id" {
			t.Errorf("the route's receipt lacks the command's %s", name)
		}
	}
	for _, id := range []string{"by-user", "by-session"} {
		restore(id).expect("404 unknown_session")
		a.ask("GET /v1/sessions/"+id, "").expect("404 unknown_session")
	}
	for _, body := range []string{`{}`, `{"user_id":" "}`, `{"user_id":"u","session_id":"s"}`, `{"user":"u"}`} {
		b.ask("POST /v1/erasures", body).expect("400 invalid_request")
	}
}

func TestAPIAnswersAuditQuestionsAndReportsLag(t *testing.T) {
	s := newSite(t)
	s.configure(apiTokens("till: restore"))
	a := s.start("a")
	c := s.asAdmin(a)
	for _, tenant := range []string{"", "acme"} {
		c.publish(encode(object{"session_id": "in-" + tenant, "tenant": tenant, "role": "user", "content": mail}))
	}
	c.publish(say("other", "Hello"))
	a.as("till").ask("POST /v1/restore", `{"session_id":"in-","text":"[EMAIL_ADDRESS_1]"}`).ok()
	s.awaitAudit(`SELECT count() FROM audit_events`, 3)
	s.awaitAudit(`SELECT match(actor, '^api 127.0.0.1:[0-9]+ till$') FROM audit_restores`, 1)

	type table struct {
		Columns []string `json:"columns"`
		Rows    [][]any  `json:"rows"`
	}
	sessions := func(reply apiReply) string {
		t.Helper()
		got := decode[table](t, reply.ok())
		var ids []string
		for _, row := range got.Rows {
			ids = append(ids, fmt.Sprint(row[slices.Index(got.Columns, "session_id")]))
		}
		slices.Sort(ids)
		return strings.Join(ids, " ")
	}
	equal(t, "a search", sessions(c.ask("GET /v1/audit/search?decision=sanitize&since=1h", "")), "in- in-acme")
	equal(t, "a search with no tenant", sessions(c.ask("GET /v1/audit/search?tenant=", "")), "in- other")
	equal(t, "a text in all tenants", sessions(c.ask("POST /v1/audit/hash", encode(object{"text": mail, "limit": 5}))), "in- in-acme")
	equal(t, "a text in one", sessions(c.ask("POST /v1/audit/hash", encode(object{"text": mail, "tenant": "acme"}))), "in-acme")
	contains(t, "another text", c.ask("POST /v1/audit/hash", `{"text":"Goodbye"}`).ok(), `"session_id"`, `"rows":[]`)
	c.ask("GET /v1/audit/secret-question", "").expect("404 unknown_question")
	for route, body := range map[string]string{
		"GET /v1/audit/hash?text=secret": "", "GET /v1/audit/search?secret=1": "", "GET /v1/audit/search?since=secret": "", "GET /v1/audit/session": "",
		"POST /v1/audit/search": `{"text":"secret"}`, "POST /v1/audit/rules": `{"limit":["secret"]}`, "POST /v1/audit/usage?tenant=secret": `{}`,
	} {
		lacks(t, route, c.ask(route, body).expect("400 invalid_request").body, "secret")
	}

	type status struct {
		Policy struct {
			Version string `json:"version"`
		} `json:"policy"`
		Partitions []struct {
			Lag int `json:"lag"`
		} `json:"partitions"`
	}
	release := s.stallWrites()
	s.produce(2, say("late", "One"), say("late", "Two"))
	got := decode[status](t, c.ask("GET /v1/status", "").ok())
	equal(t, "the lag", fmt.Sprint(got.Partitions), "[{0} {0} {2} {0}]")
	s.awaitAudit(`SELECT DISTINCT policy_version FROM audit_events`, got.Policy.Version)
	release()
	s.settle()
	contains(t, "the status", c.ask("GET /v1/status", "").ok(), `},"lag":0,`)
}

func TestAPIKeepsHostileIDsAsText(t *testing.T) {
	s := newSite(t)
	s.configure(heldRefunds)
	a := s.start("a")
	c := s.asAdmin(a)
	ids := []string{"a/b/context", "..", "/", "a?b#c&d=%2F+", `'; DROP TABLE duties; --`, `<script>"\`, "{tenant:String}", "会话 😀", strings.Repeat("x", 256)}
	for _, id := range ids {
		c.holdRefund(object{"session_id": id, "tenant": id, "user_id": id})
	}
	s.awaitAudit(`SELECT count() FROM audit_events`, 2*len(ids))
	for _, id := range ids {
		// The space keeps a client from reading ".." as a step up.
		path, tenant := "GET /v1/sessions/"+url.PathEscape(" "+id), "?tenant="+url.QueryEscape(id)
		for _, rest := range []string{"", "/context", "/events/1"} {
			equal(t, "the session of "+rest, decode[object](t, c.ask(path+rest+tenant, "").ok())["session_id"], any(id))
		}
		equal(t, "its review", c.waiting(tenant+"&session_id="+url.QueryEscape(id)), id+"/"+id+"/c1")
		equal(t, "its audit rows", len(decode[object](t, c.ask("GET /v1/audit/session"+tenant+"&session="+url.QueryEscape(id), "").ok())["rows"].([]any)), 2)
		equal(t, "its approval", c.ask("POST /v1/approvals", encode(object{"session_id": id, "tenant": id, "call_id": "c1", "approved": true})).record().Decision, "allow")
	}
	contains(t, "an erasure", c.ask("POST /v1/erasures", encode(object{"user_id": ids[4], "tenant": ids[4]})).ok(), `"sessions":1`, `"verified":true`)
	c.publish(`{"session_id":42.0,"role":"user","content":"Hello"}`)
	c.ask("POST /v1/restore", `{"session_id":42.0,"text":"Hello"}`).ok()

	for _, id := range []string{"secret\x00", "secret\xff", "secret\nline", strings.Repeat("secret", 50)} {
		quoted := `"` + strings.NewReplacer("\x00", `\u0000`, "\n", `\n`).Replace(id) + `"`
		for route, body := range map[string]string{
			"GET /v1/sessions/" + url.PathEscape(id): "", "GET /v1/sessions/s/constraints?tenant=" + url.QueryEscape(id): "",
			"GET /v1/reviews?tenant=" + url.QueryEscape(id): "", "POST /v1/erasures": `{"user_id":` + quoted + `}`,
			"POST /v1/approvals": `{"call_id":"c1","approved":true,"session_id":` + quoted + `}`,
		} {
			lacks(t, route, c.ask(route, body).expect("400 invalid_request").body, "secret")
		}
	}
	for route, outcome := range map[string]string{
		"GET /secret": "404 not_found", "GET /v1/secret": "404 not_found", "GET /v1//secret": "404 not_found", "GET /v1/secret/../me": "404 not_found",
		"GET /v1/sessions/": "404 not_found", "DELETE /v1/sessions/secret": "405 method_not_allowed", "GET /v1/events": "405 method_not_allowed", "POST /": "405 method_not_allowed",
	} {
		lacks(t, route, c.ask(route, "").expect(outcome).body, "secret")
	}
	lacks(t, "the log", a.stderr.String(), "secret", "DROP TABLE", "panic")
}
