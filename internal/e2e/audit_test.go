package e2e

import (
	"strings"
	"testing"
)

func TestAuditCommandsFindWhoElseSentAText(t *testing.T) {
	const text = "请发邮件到 ana@example.com"
	s := newSite(t)
	s.start("a")
	s.send(say("=one", text), `{"session_id":"two","tenant":"acme","role":"user","content":[{"type":"text","text":"`+text+`"}]}`, say("three", text+"!"))
	s.expectCounts(3, 3)
	sessions := func(lines string) (found string) {
		for _, id := range []string{"=one", "two", "three"} {
			if strings.Contains(lines, `"session_id":"`+id+`"`) {
				found += id + " "
			}
		}
		return found
	}
	equal(t, "by argument", sessions(s.run("audit", "hash", text)), "=one two ")
	equal(t, "on stdin", sessions(s.pipe(text+"\n", "audit", "hash", "--tenant", "")), "=one ")
	equal(t, "in a file", sessions(s.run("audit", "hash", "--tenant", "acme", "--file", writeFile(t, t.TempDir(), "suspect", text))), "two ")
	hash, _ := decode[map[string]any](t, s.run("audit", "session", "three"))["input_hash"].(string)
	equal(t, "by hash", sessions(s.run("audit", "hash", "--hash", hash)), "three ")
	equal(t, "by a pasted hash", sessions(s.run("audit", "hash", hash)), "three ")

	equal(t, "CSV", s.run("audit", "rules", "--format", "csv"), `"rule","events","acted","shadow","blocked"`+"\n"+`"pii.email",3,3,0,0`+"\n")
	equal(t, "CSV of no rows", s.run("audit", "query", "--format", "csv", "SELECT seq FROM audit_events WHERE seq = 9"), `"seq"`+"\n")
	contains(t, "a formula", s.run("audit", "search", "--format", "csv"), `"'=one"`)
	contains(t, "a table", s.run("audit", "session", "two", "--format", "table"), "│ DECISION", "│ sanitize", "│ pii.email")
	contains(t, "a bad time", s.refused("audit", "usage", "--since", "yesterday"), "since: use a time")
}

func TestUsageIsPricedAsItWasAtTheTime(t *testing.T) {
	s := newSite(t)
	type usage struct {
		Read      float64 `json:"tokens_read"`
		Cost      float64 `json:"cost"`
		Estimated float64 `json:"estimated_tokens"`
	}
	for i, price := range []string{"1000000", "3000000"} {
		s.configure("tiers:\n  pro: {input_price: " + price + "}\n")
		a := s.start("a")
		s.send(`{"session_id":"s","tenant":"` + price + `","tier":"pro","role":"user","content":"Hello"}`)
		s.expectCounts(i+1, i+1)
		a.stop()
	}
	for tenant, each := range map[string]float64{"1000000": 1, "3000000": 3} {
		got := decode[usage](t, s.run("audit", "usage", "--tenant", tenant))
		equal(t, "usage at "+tenant, got, usage{Read: max(got.Read, 1), Cost: got.Read * each})
	}
}
