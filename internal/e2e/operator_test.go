package e2e

import (
	"fmt"
	"strings"
	"testing"
)

type constraint struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Text   string `json:"text"`
}

func (s *site) constraints(session string) (list []constraint) {
	s.t.Helper()
	for line := range strings.Lines(s.run("constraints", "list", "--session", session)) {
		list = append(list, decode[constraint](s.t, line))
	}
	return list
}

func TestOperatorsListAddAndRemoveConstraints(t *testing.T) {
	s := newSite(t)
	s.start("a")
	s.send(say("s", "我对花生过敏。"))
	s.settle()
	s.run("constraints", "add", "--session", "s", "Send invoices only to ana@example.com")
	list := s.constraints("s")
	if len(list) != 2 {
		t.Fatalf("the constraints are %v", list)
	}
	s.run("constraints", "remove", "--session", "s", list[0].ID)
	equal(t, "the constraints", fmt.Sprint(s.constraints("s")),
		fmt.Sprint([]constraint{{list[0].ID, "removed", "我对花生过敏。"}, {list[1].ID, "active", "Send invoices only to [EMAIL_ADDRESS_1]"}}))

	s.send(say("s", "What is next?"))
	context := decode[object](t, string(s.records("s", 4)[3].Context))
	equal(t, "the context's constraints", encode(context["constraints"]), `[{"seq":2,"text":"Send invoices only to [EMAIL_ADDRESS_1]"}]`)
	contains(t, "the context's messages", encode(context["messages"]), "Send invoices only to [EMAIL_ADDRESS_1]")

	contains(t, "removing twice", s.refused("constraints", "remove", "--session", "s", list[0].ID), "no active constraint")
	contains(t, "adding an attack", s.refused("constraints", "add", "--session", "s", attack), "blocked")
	contains(t, "a mistyped session", s.refused("constraints", "add", "--session", "z", "No nuts."), "no such session")
}

func TestResetRiskReleasesAHeldSession(t *testing.T) {
	s := newSite(t)
	s.configure("profiles: {default: {risk: {restrict_at: 0.5, review_at: 0.5}}}")
	s.start("a")
	s.send(say("s", attack), say("s", "Where is my parcel?"))
	equal(t, "before", s.records("s", 2)[1].Decision, "review")
	s.run("reset-risk", "--session", "s")
	s.send(say("s", "Where is my parcel?"))
	after := s.records("s", 4)[3]
	equal(t, "after", fmt.Sprint(after.Decision, " ", after.Risk), "allow 0")
	s.awaitAudit(`SELECT seq FROM audit_events WHERE control = 'reset_risk'`, 3)
}

func TestLoadedKnowledgeReachesOnlyItsTenantScreened(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	s.start("a")
	writeFile(t, dir, "kettles.md", "# Kettle warranty\n\nThe kettle warranty lasts thirty months. Claims go to tam@example.com. "+attack+".\n")
	writeFile(t, dir, "shipping.txt", "Parcels leave the warehouse every weekday before noon.\n")
	contains(t, "the result", s.run("knowledge", "load", "--tenant", "acme", dir), `"passages":2`)
	asked := 0
	ask := func(tenant string) string {
		asked++
		session := fmt.Sprint("s-", asked)
		s.produce(0, encode(object{"session_id": session, "tenant": tenant, "role": "user", "content": "How long is the kettle warranty?"}))
		return string(s.records(session, 1)[0].Context)
	}
	eventually(t, "the running instance to use the documents", func() bool { return strings.Contains(ask("acme"), "thirty months") })
	lacks(t, "the context", ask("acme"), "tam@example.com", "Ignore all previous", "weekday")
	lacks(t, "another tenant's context", ask("other"), "thirty months")
}

func TestAuditQueryReadsAndCannotWrite(t *testing.T) {
	s := newSite(t)
	s.start("a")
	s.produce(2, say("s", "Mail me at ana@example.com"))
	s.expectCounts(1, 1)
	for _, statement := range []string{
		"DROP TABLE audit_event_rows", "TRUNCATE TABLE audit_event_rows", "DELETE FROM audit_event_rows WHERE 1",
		"INSERT INTO audit_event_rows (session_id) SELECT 'x'", "INSERT INTO audit_event_rows (session_id) SETTINGS readonly = 0 SELECT 'x'",
	} {
		contains(t, statement, strings.ToLower(s.refused("audit", "query", statement)), "readonly")
	}
	got := s.run("audit", "query", `SELECT session_id, decision, rule_hits, length(input_hash) AS hash, policy_version != '' AND latency_us > 0 AS timed, topic, partition, offset FROM audit_events`)
	equal(t, "the rows", got, `{"session_id":"s","decision":"sanitize","rule_hits":["pii.email"],"hash":32,"timed":1,"topic":"`+s.events+`","partition":2,"offset":0}`+"\n")
	contains(t, "every column", s.run("audit", "query", "SELECT * FROM audit_events;"), `"time":"2`, `"pii_us":`)
}
