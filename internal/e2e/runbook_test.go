//go:build tools

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
)

func TestAlertsAndDashboardPassPromtool(t *testing.T) {
	t.Parallel()
	var rules []object
	for i, query := range dashboardQueries(t) {
		rules = append(rules, object{"record": fmt.Sprint("query", i), "expr": strings.ReplaceAll(query[0], "$__rate_interval", "1m")})
	}
	dashboard := writeFile(t, t.TempDir(), "dashboard.yml", encode(object{"groups": []object{{"name": "dashboard", "rules": rules}}}))
	dir := filepath.Join(checkout, "deploy/prometheus")
	for _, args := range [][]string{{"check", "rules", dir + "/alerts.yml", dashboard}, {"test", "rules", dir + "/alerts_test.yml"}} {
		if out, err := exec.Command("promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, out)
		}
	}
}

func (s *site) onClickHouseServer(statement string) {
	s.t.Helper()
	options, err := clickhouse.ParseDSN(s.stack.ClickHouseURL)
	check(s.t, err)
	conn, err := clickhouse.Open(options)
	check(s.t, err)
	defer func() { _ = conn.Close() }()
	check(s.t, conn.Exec(s.ctx(), statement))
}

var runbookBlock = regexp.MustCompile("(?s)```(sh|sql)\n(.*?)```")

// followRunbook runs the code blocks of a section, in a folder, and returns what the shell printed.
func (s *site) followRunbook(heading, dir string) (printed string) {
	s.t.Helper()
	_, section, _ := strings.Cut(shippedFile(s.t, "docs/runbook.md"), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	processor, err := binary()
	check(s.t, err)
	for _, block := range runbookBlock.FindAllStringSubmatch(section, -1) {
		if block[1] == "sql" {
			s.onClickHouseServer(strings.ReplaceAll(block[2], "DATABASE weir", "DATABASE "+databaseOf(s.t, s.clickhouseURL)))
			continue
		}
		cmd := exec.CommandContext(s.t.Context(), "bash", "-euc", block[2])
		cmd.Dir, cmd.Env = dir, append(slices.Clone(s.env), "PATH="+filepath.Dir(processor)+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if printed += string(out); err != nil {
			s.t.Fatalf("%s: %v\n%s", block[2], err, out)
		}
	}
	return printed
}

func TestTheRunbookRecoversBothDatabases(t *testing.T) {
	s, dir := newFragileSite(t), t.TempDir()
	s.configure(smallTier)
	a := s.start("a")
	from := func(user, session, text string) string {
		return replayEvent(session, object{"user_id": user, "role": "user", "content": text})
	}
	lines := generate(60)
	s.send(append(lines[:30:30], say("old", "Mail ana@example.com"), from("osei", "osei-1", "I'm allergic to peanuts."), from("osei-2", "osei-2", "Hello."), from("kim", "kim-1", "Hello."))...)
	s.settle()
	s.eraseVerified("--user", "kim")
	s.send(from("kim", "kim-2", "I am back, at kim@example.com"))
	s.expectRestored(a, "osei-1", "Hello.", "Hello.")
	s.awaitLoaded()
	s.followRunbook("Backup", dir)

	s.send(append(lines[30:], say("old", "Or bo@example.com"), say("new", "Mail cy@example.com"), say("new", attack), "not json", from("osei", "osei-3", "Mail osei@example.com"), from("lee", "lee-1", "Hello."))...)
	s.settle()
	s.eraseVerified("--user", "osei")
	s.eraseVerified("--user", "lee")
	s.send(replayEvent("osei-2", object{"user_id": "osei-2", "control": "erase"}), from("lee", "lee-2", "I am back, at lee@example.com"))
	s.expectRestored(a, "new", "[EMAIL_ADDRESS_1]", "cy@example.com")
	s.awaitErased()
	state := func() string {
		return fmt.Sprintln(s.postgres(`SELECT session_id || ' ' || events FROM sessions UNION ALL SELECT session_id || id || text FROM constraints ORDER BY 1`),
			s.privacyAudit(`SELECT session_id, decision, count() FROM audit_events GROUP BY ALL ORDER BY ALL`), s.privacyAudit(`SELECT session_id FROM audit_restores`), s.published())
	}
	want := state()

	a.kill()
	name := databaseOf(t, s.postgresURL)
	s.onPostgresServer("DROP DATABASE "+name+" WITH (FORCE)", "CREATE DATABASE "+name)
	s.onClickHouseServer("DROP DATABASE " + name + " SYNC")
	s.send(say("old", "Or di@example.com, not ana@example.com")) // producers go on
	s.awaitMembers(0)
	contains(t, "the receipt", s.followRunbook("Recovery", dir), `"sessions_revoked":0`)
	equal(t, "sessions, audit rows and records", state(), want)
	equal(t, "what is left of the erased", s.privacyTraces("osei"), "")

	a = s.start("a")
	s.expectInOrder("old", "Mail [EMAIL_ADDRESS_1]", "Or [EMAIL_ADDRESS_2]", "Or [EMAIL_ADDRESS_3], not [EMAIL_ADDRESS_1]")
	s.expectRestored(a, "old", "[EMAIL_ADDRESS_1] [EMAIL_ADDRESS_2] [EMAIL_ADDRESS_3]", "ana@example.com bo@example.com di@example.com")
	for session, want := range map[string]string{"new": "cy@example.com", "kim-2": "kim@example.com", "lee-2": "lee@example.com", "osei-3": "unknown_session"} {
		s.expectRestored(a, session, "[EMAIL_ADDRESS_1]", want)
	}
	s.send(say("osei-1", "Hello."))
	s.securityExpect(map[string]string{"osei-1": "allow erased"})
	s.awaitErased()

	alerts, _, _ := strings.Cut(shippedFile(t, "docs/runbook.md"), "\n## Backup\n")
	for _, block := range runbookBlock.FindAllStringSubmatch(alerts+shippedFile(t, "docs/tuning.md"), -1) {
		if block[1] == "sql" {
			equal(t, "rows from "+block[2], s.run("audit", "query", block[2]) != "", true)
		}
	}
}
