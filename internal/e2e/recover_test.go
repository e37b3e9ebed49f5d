package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"weir/internal/devstack/stacktest"
)

func databaseOf(t *testing.T, rawURL string) string {
	t.Helper()
	u, err := url.Parse(rawURL)
	check(t, err)
	return strings.TrimPrefix(u.Path, "/")
}

// onPostgresServer runs statements from outside the site's database, each alone.
func (s *site) onPostgresServer(statements ...string) {
	s.t.Helper()
	outside := *s
	outside.postgresURL = s.stack.PostgresURL
	for _, statement := range statements {
		outside.execPostgres(statement)
	}
}

// copyPostgres backs the database up while no instance runs, and returns what puts the copy in its place.
func (s *site) copyPostgres() (restore func()) {
	name := databaseOf(s.t, s.postgresURL)
	s.onPostgresServer("CREATE DATABASE " + name + "_copy TEMPLATE " + name)
	return func() {
		s.onPostgresServer("DROP DATABASE "+name+" WITH (FORCE)", "CREATE DATABASE "+name+" TEMPLATE "+name+"_copy")
	}
}

func (s *site) expectRestored(i *instance, session, text, want string) {
	s.t.Helper()
	status, got := s.restore(i, object{"session_id": session, "text": text})
	if status != http.StatusOK {
		got.Text = got.Error.Code
	}
	equal(s.t, "restoring in "+session, got.Text, want)
}

func TestRecoveryRevokesWhatItCannotRebuildAsReadersSawIt(t *testing.T) {
	s := newSite(t)
	s.configure("profiles: {default: {pii: {allow: {values: [help@example.com]}}}}\ntiers: {capped: {messages_per_minute: 1, daily_tokens: 1}}")
	a := s.start("a")
	s.produce(0, say("same", "Mail ana@example.com"))
	s.settle()
	contains(t, "beside an instance", s.refused("recover"), "stop every instance")
	a.stop()
	restore := s.copyPostgres()
	a = s.start("a")
	capped := func() string {
		return replayEvent("capped", object{"tier": "capped", "role": "user", "content": "Hello."})
	}
	s.produce(0, say("same", "Or bo@example.com"), say("changed", "Not help@example.com but cy@example.com"), capped(), capped())
	s.produce(1, say("dropped", "Mail di@example.com"))
	s.settle()
	a.stop()
	dropped := s.ends(s.events).Offsets()
	delete(dropped[s.events], 0)
	_, err := s.admin.DeleteRecords(s.ctx(), dropped)
	check(t, err)
	restore()

	// Under this policy [EMAIL_ADDRESS_1] would be another address, and a refused message would be in its session.
	s.configure("tiers: {capped: {}}")
	contains(t, "under another policy", s.refused("recover"), "--other-policy")
	contains(t, "the receipt", s.run("recover", "--other-policy"), `"events_rebuilt":4`, `"sessions_revoked":3`)
	contains(t, "the second receipt", s.run("recover"), `"events_rebuilt":0`, `"sessions_revoked":3`)
	diagnosed(t, s.doctor(), "ok postgres.state")
	a = s.start("a")
	s.expectRestored(a, "same", "[EMAIL_ADDRESS_1] [EMAIL_ADDRESS_2]", "ana@example.com bo@example.com")
	for _, session := range []string{"changed", "capped", "dropped"} {
		s.expectRestored(a, session, "[EMAIL_ADDRESS_1]", "session_revoked")
	}
	s.produce(1, say("dropped", "Mail ed@example.com"))
	s.securityExpect(map[string]string{"dropped": "sanitize session_revoked"})
}

func TestRecoveryOfAHealthyInstallationChangesNothingUnderAnyConfig(t *testing.T) {
	s := newSite(t)
	s.configure(securityConfig)
	s.securityCreateEvents("LogAppendTime")
	a := s.start("a")
	var now time.Time
	s.securityProduce(0, securityToken("ana", "s", nil), now, say("s", "Mail ana@example.com"))
	s.securityProduce(0, "", now, say("s", "Mail bo@example.com"))
	s.securityProduce(0, securityToken("cy", "t", nil), now, say("t", "Mail cy@example.com"))
	s.securityProduce(0, "", now, securityEvent("t", object{"control": "erase"}))
	s.securityProduce(1, "", now, say("stranger", "Hello."))
	s.awaitLoaded()
	a.stop()
	s.awaitMembers(0)
	const stored = `SELECT session_id || ' ' || events FROM sessions UNION ALL SELECT count(*)::text FROM session_log UNION ALL SELECT count(*)::text FROM bans ORDER BY 1`
	before := s.postgres(stored)

	s.configure("{}") // with no auth, the events that were refused would be taken
	contains(t, "the receipt", s.run("recover"), `"events_rebuilt":0`, `"records_verified":2`, `"sessions_revoked":0`)
	equal(t, "what is stored", s.postgres(stored), before)
}

func TestRecoveryWithNoBackupAndNoOffsetsPublishesNothingTwice(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	s.send(append(generate(250), say("s", "Mail ana@example.com"), replayEvent("osei-1", object{"user_id": "osei", "role": "user", "content": "Hello."}))...)
	s.settle()
	s.eraseVerified("--user", "osei")
	s.awaitLoaded()
	a.stop()
	s.awaitMembers(0)
	const sessions, counts = `SELECT session_id || ' ' || events FROM sessions ORDER BY 1`, `SELECT count(), uniqExact(session_id) FROM audit_events`
	wantSessions, wantCounts := s.postgres(sessions), s.privacyAudit(counts)
	s.send(say("s", "Or bo@example.com"))
	_, err := s.admin.DeleteGroup(s.ctx(), s.group)
	check(t, err)
	s.postgresURL, s.clickhouseURL = stacktest.Databases(t, s.stack)
	s.set("WEIR_POSTGRES_URL="+s.postgresURL, "WEIR_CLICKHOUSE_URL="+s.clickhouseURL, "WEIR_CACHE_MB=1") // so that sessions are read back

	contains(t, "the receipt", s.run("recover"), `"erasures_repeated":1`, fmt.Sprint(`"offsets_restored":`, partitions), `"sessions_revoked":0`)
	equal(t, "the sessions", s.postgres(sessions), wantSessions)
	equal(t, "the audit rows", s.privacyAudit(counts), wantCounts)
	equal(t, "what is left of the erased", s.privacyTraces("osei"), "")
	s.start("a")
	s.expectInOrder("s", "Mail [EMAIL_ADDRESS_1]", "Or [EMAIL_ADDRESS_2]")
}
