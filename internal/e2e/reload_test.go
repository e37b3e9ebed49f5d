package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	destroying = "profiles:\n  default:\n    pii: {action: destroy}\n"
	mail       = "Mail me at ana@example.com"
)

// masked returns what a new session makes of an address.
func (s *site) masked(session string) (text string) {
	s.t.Helper()
	s.send(say(session, mail))
	s.settle()
	s.read(s.context, func(value []byte) {
		if r := decode[record](s.t, string(value)); r.SessionID == session {
			text = strings.TrimPrefix(r.text(), "Mail me at ")
		}
	})
	return text
}

func TestAPolicyReloadsAndABadOneIsRefused(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	s.set("WEIR_CONFIG=" + writeFile(t, dir, "weir.yaml", "cache_mb: 10\n"))
	weir := s.start("a")
	s.set("WEIR_CONFIG=") // send would refuse a bad file too
	equal(t, "at first", s.masked("first"), "[EMAIL_ADDRESS_1]")

	writeFile(t, dir, "weir.yaml", "cache_mb: 20\n"+destroying)
	weir.awaitLog(`"settings":["cache_mb"]`)
	equal(t, "after a reload", s.masked("second"), "[EMAIL_ADDRESS]")

	for i, bad := range []struct{ text, cause string }{
		{"profiles:\n  default:\n    pii: {action: shred}\n", "pii.action is"},
		{"", "is empty"},
		{"llm: {url: 'http://127.0.0.1:1', model: m}\nprofiles:\n  default:\n    pii: {llm: true}\n", "set llm.url"},
	} {
		writeFile(t, dir, "weir.yaml", bad.text)
		check(t, weir.cmd.Process.Signal(syscall.SIGHUP))
		weir.awaitLog(bad.cause)
		equal(t, "after a refusal", s.masked(fmt.Sprint("refused", i)), "[EMAIL_ADDRESS]")
	}
	weir.awaitMetric("weir_policy_stale")

	// As Kubernetes and most editors save it.
	check(t, os.Rename(writeFile(t, dir, "next", "{}"), filepath.Join(dir, "weir.yaml")))
	weir.await("the policy to be current", func() bool {
		_, metrics := weir.get("/metrics")
		return strings.Contains(metrics, "\nweir_policy_stale 0\n") && strings.Contains(metrics, `weir_policy_reloads_total{result="applied"} 2`)
	})
	equal(t, "back at the defaults", s.masked("last"), "[EMAIL_ADDRESS_1]")
	s.awaitAudit(`SELECT count(), uniqExact(policy_version) FROM audit_events`, "6 2")
}

func TestACandidateTakesAStableShareOfSessions(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	writeFile(t, dir, "candidate.yaml", destroying)
	s.set("WEIR_CONFIG=" + writeFile(t, dir, "weir.yaml", "rollout: {candidate: candidate.yaml, percent: 20}"))
	weir := s.start("a")
	const sessions = 500
	chosen := func(round int) map[string]bool {
		var events []string
		for i := range sessions {
			events = append(events, say(fmt.Sprint("s", i), mail))
		}
		s.send(events...)
		s.settle()
		under := map[string]bool{}
		s.read(s.context, func(value []byte) {
			if r := decode[record](t, string(value)); r.Seq == round && strings.HasSuffix(r.text(), "[EMAIL_ADDRESS]") {
				under[r.SessionID] = true
			}
		})
		return under
	}
	few := chosen(1)
	writeFile(t, dir, "weir.yaml", "rollout: {candidate: candidate.yaml, percent: 60}")
	weir.awaitLog(`"candidate_percent":60`)
	many := chosen(2)
	if len(few) < 70 || len(few) > 130 || len(many) < 260 || len(many) > 340 {
		t.Errorf("20%% and 60%% of %d sessions were %d and %d", sessions, len(few), len(many))
	}
	for id := range few {
		equal(t, id+" stays under the candidate", many[id], true)
	}
	s.awaitAudit(`SELECT arraySort(groupArray(n)) FROM (SELECT count() n FROM audit_events WHERE seq = 1 GROUP BY policy_version)`, []int{len(few), sessions - len(few)})

	writeFile(t, dir, "candidate.yaml", "profile: {}")
	weir.awaitLog("rollout.candidate: line 1: profile is not a setting")
}

func TestAnEventKeepsItsRecordWhenItsTierHasLeftThePolicy(t *testing.T) {
	s := newSite(t)
	s.configure("tiers: {gold: {budget: 500}}")
	first := s.start("a")
	s.send(encode(object{"session_id": "s", "tier": "gold", "role": "user", "content": mail}))
	s.settle()
	first.stop()
	_, err := s.admin.DeleteGroup(s.ctx(), s.group)
	check(t, err)
	s.configure("tiers: {silver: {budget: 500}}")
	s.start("a")
	s.settle()
	var records []string
	s.read(s.context, func(value []byte) { records = append(records, string(value)) })
	if len(records) != 2 || records[0] != records[1] {
		t.Errorf("want the same record twice, got %q", records)
	}
}
