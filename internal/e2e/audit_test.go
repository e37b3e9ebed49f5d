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
