package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/devstack"
)

// Every ID of the person to erase holds "osei", so that one search finds whatever is left.
const (
	eraseAwkward = `o'"\ @user @tenant ? $1 {a:String} {} %_\`
	eraseUser    = "u-osei " + eraseAwkward
	eraseTenant  = "acme " + eraseAwkward
)

type eraseReceipt struct {
	Sessions    int  `json:"sessions"`
	Events      int  `json:"events"`
	Constraints int  `json:"constraints"`
	Verified    bool `json:"verified"`
	Remains     []struct {
		Topic string    `json:"topic"`
		Until time.Time `json:"until"`
	} `json:"remains_in_kafka"`
}

func (s *site) eraseVerified(args ...string) eraseReceipt {
	s.t.Helper()
	receipt := decode[eraseReceipt](s.t, s.run(append([]string{"erase", "--yes"}, args...)...))
	equal(s.t, "verified", receipt.Verified, true)
	return receipt
}

func (s *site) privacyPair() (a, b *instance) {
	s.t.Helper()
	a, b = s.launch("a"), s.launch("b")
	a.awaitReadiness(http.StatusOK)
	b.awaitReadiness(http.StatusOK)
	s.awaitMembers(2)
	return a, b
}

// privacyChat returns n events, with a constraint and an address. Only the user's own name the user.
func privacyChat(tenant, user, session string, n int) (events []string) {
	for i := range n {
		e := object{"tenant": tenant, "session_id": session, "role": "assistant", "content": fmt.Sprint("Parcel ", i, " leaves the warehouse on Monday.")}
		if i == 0 {
			e["role"], e["content"] = "system", "You answer for a shop."
		} else if i%2 == 1 {
			e["role"], e["user_id"], e["content"] = "user", user, fmt.Sprint("Where is parcel ", i, "? It was due last week.")
		}
		if i == 1 {
			e["content"] = "I'm allergic to peanuts. Mail me at ana@example.com"
		}
		events = append(events, encode(e))
	}
	return events
}

// privacyTraces returns both databases' rows that hold a word, and what Postgres holds for no session.
func (s *site) privacyTraces(word string) (traces string) {
	s.t.Helper()
	var queries []string
	for table := range strings.FieldsSeq(s.postgres(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`)) {
		queries = append(queries, `SELECT '`+table+`' || t::text FROM `+table+` t WHERE t::text LIKE '%`+word+`%'`)
	}
	for _, table := range []string{"session_log", "constraint_log"} {
		queries = append(queries, `SELECT 'an orphan in `+table+`' FROM `+table+` WHERE session NOT IN (SELECT key FROM session_heads)`)
	}
	rows, err := s.clickhouse(`SELECT toString(tuple(*)) AS r FROM audit_event_rows WHERE r LIKE '%` + word + `%' OR session_id = '' AND notEmpty(input_hmac)
		UNION ALL SELECT toString(tuple(*)) AS r FROM audit_restore_rows WHERE r LIKE '%` + word + `%'`)
	check(s.t, err)
	return s.postgres(strings.Join(queries, " UNION ALL ")) + rows
}

// awaitLoaded waits until the audit topic is in ClickHouse. Its end offsets do not tell, since the loaders never
// commit past a trailing marker or aborted batch.
func (s *site) awaitLoaded() {
	s.t.Helper()
	s.settle()
	left, last := map[int32]int64{}, map[int32]int64{}
	s.ends(s.audit).Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			left[end.Partition] = end.Offset
		}
	})
	client := s.newClient(kgo.ConsumeTopics(s.audit), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	defer client.Close()
	for len(left) > 0 {
		fetches := client.PollFetches(s.ctx())
		check(s.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if !r.Attrs.IsControl() {
				last[r.Partition] = r.Offset
			}
			if r.Offset+1 >= left[r.Partition] {
				delete(left, r.Partition)
			}
		}
	}
	for partition, offset := range last {
		eventually(s.t, "the audit loaders", func() bool {
			committed, _ := s.admin.FetchOffsets(s.ctx(), s.group+"-audit")
			at, _ := committed.Lookup(s.audit, partition)
			return at.At > offset
		})
	}
}

func (s *site) awaitErased() {
	s.t.Helper()
	s.awaitLoaded()
	eventually(s.t, "the duties", func() bool { return s.postgres(`SELECT kind FROM duties`) == "" })
	equal(s.t, "what is left", s.privacyTraces("osei"), "")
}

// privacyReplay stops the instances, and starts them on the first record of the events and audit topics.
func (s *site) privacyReplay(a, b *instance) {
	s.t.Helper()
	a.stop()
	b.stop()
	s.awaitMembers(0)
	s.rewind()
	var offsets kadm.Offsets
	s.ends(s.audit).Each(func(end kadm.ListedOffset) { offsets.AddOffset(s.audit, end.Partition, 0, -1) })
	check(s.t, s.admin.CommitAllOffsets(s.ctx(), s.group+"-audit", offsets))
	s.privacyPair()
	s.awaitErased()
}

func (s *site) privacyAudit(query string) string {
	s.t.Helper()
	rows, err := s.clickhouse(query)
	check(s.t, err)
	return rows
}

const (
	eraseSessions  = `SELECT session_id || ' ' || events FROM sessions ORDER BY session_id COLLATE "C"`
	eraseDecisions = `SELECT decision, count() FROM audit_events GROUP BY decision ORDER BY decision`
)

func TestErasingAUserLeavesNothingTouchesNoOneElseAndSurvivesAReplay(t *testing.T) {
	s := newSite(t)
	s.configure(smallTier)
	a, b := s.privacyPair()
	for i, n := range []int{150, 60, 40} {
		chat := privacyChat(eraseTenant, eraseUser, fmt.Sprint("osei-", i, eraseAwkward), n)
		chat[0] = `{"tier":"small",` + chat[0][1:] // so that it gets a summary
		s.produce(int32(i), chat...)
	}
	s.produce(3, privacyChat(eraseTenant, "u-qiu", "qiu", 6)...)
	s.settle()
	restore := object{"tenant": eraseTenant, "session_id": "osei-0" + eraseAwkward, "text": "[EMAIL_ADDRESS_1]"}
	_, got := s.restore(a, restore)
	equal(t, "a restore before", got.Text, "ana@example.com")
	s.expectCounts(256, 256)
	s.awaitAudit(`SELECT count() FROM audit_restores`, 1)
	decisions := s.privacyAudit(eraseDecisions)

	contains(t, "without a tenant", s.refused("erase", "--yes", "--user", eraseUser), "--tenant")
	contains(t, "without --yes", s.refused("erase", "--user", eraseUser, "--tenant", eraseTenant), "nothing was erased")
	receipt := s.eraseVerified("--user", eraseUser, "--tenant", eraseTenant)
	equal(t, "the receipt", fmt.Sprint(receipt.Sessions, receipt.Events, receipt.Constraints, len(receipt.Remains)), "3 250 3 3")
	equal(t, "hours until the raw events go", time.Until(receipt.Remains[0].Until).Round(time.Hour), 90*time.Hour)
	equal(t, "what is left", s.privacyTraces("osei"), "")
	for _, i := range []*instance{a, b} {
		status, got := s.restore(i, restore)
		equal(t, "a restore after", fmt.Sprint(status, got.Text), "404")
	}
	equal(t, "an export after", s.run("export", "--user", eraseUser, "--tenant", eraseTenant), "")
	equal(t, "the audit counts", s.privacyAudit(eraseDecisions), decisions)

	s.privacyReplay(a, b)
	equal(t, "the audit counts after a replay", s.privacyAudit(eraseDecisions), decisions)
	equal(t, "the sessions", s.postgres(eraseSessions), "qiu 6")
	equal(t, "the constraints", s.postgres(`SELECT user_id FROM constraints`), "u-qiu")
	s.awaitAudit(`SELECT count(), countIf(input_hash != '') FROM audit_events WHERE session_id = 'qiu'`, "6 6")
}

func TestErasingASessionSparesItsUsersOthersAndNamesakesInOtherTenants(t *testing.T) {
	s := newSite(t)
	a, _ := s.privacyPair()
	for i, id := range [][2]string{{"acme", "one"}, {"acme", "two"}, {"acme", "three"}, {"globex", "one"}} {
		s.produce(int32(i), privacyChat(id[0], "u", id[1], 4)...)
	}
	s.expectCounts(16, 16)
	const linked = `SELECT DISTINCT tenant, session_id FROM audit_events WHERE session_id != '' ORDER BY ALL`
	equal(t, "events erased", s.eraseVerified("--session", "one", "--tenant", "acme").Events, 4)
	equal(t, "linked rows", s.privacyAudit(linked), "acme three\nacme two\nglobex one")

	s.produce(1, encode(object{"tenant": "acme", "session_id": "two", "user_id": "u", "control": "erase", "scope": "session"}))
	s.produce(0, privacyChat("acme", "u", "one", 2)...) // to the instance that has it cached
	s.awaitErased()
	equal(t, "the sessions", s.postgres(eraseSessions), "one 4\nthree 4")
	contains(t, "a later event", fmt.Sprint(s.records("one", 10)), "policy.erased")

	equal(t, "sessions erased", s.eraseVerified("--user", "u", "--tenant", "acme").Sessions, 1)
	equal(t, "linked rows", s.privacyAudit(linked), "globex one")
	s.expectCounts(4, 19)
	_, got := s.restore(a, object{"tenant": "globex", "session_id": "one", "text": "[EMAIL_ADDRESS_1]"})
	equal(t, "the namesake's vault", got.Text, "ana@example.com")
}

func TestAUserErasedByAnEventMayComeBackAndAReplaySparesThat(t *testing.T) {
	s := newSite(t)
	a, b := s.privacyPair()
	s.produce(0, privacyChat("", "u", "osei-0", 4)...)
	s.produce(3, privacyChat("", "u", "osei-1", 4)...)
	s.expectCounts(8, 8)
	s.produce(0, encode(object{"session_id": "osei-0", "user_id": "u", "control": "erase"}))
	s.awaitErased()
	s.awaitAudit(`SELECT count(), countIf(user_id != '') FROM audit_events`, "9 0")

	s.produce(0, privacyChat("", "u", "back", 4)...)
	s.expectCounts(4, 13)
	s.privacyReplay(a, b)
	equal(t, "the sessions", s.postgres(eraseSessions), "back 4")
	s.awaitAudit(`SELECT count(), countIf(session_id = 'back') FROM audit_events`, "13 4")
}

func TestErasureCoversABacklog(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	known, unnamed := privacyChat("", eraseUser, "osei-known", 8), privacyChat("", eraseUser, "osei-unnamed", 8)
	s.produce(0, known[:3]...)
	s.produce(1, unnamed[0])
	s.settle()
	a.stop()
	s.produce(0, known[3:]...)
	s.produce(1, unnamed[1:]...)
	s.produce(2, privacyChat("", eraseUser, "osei-new", 8)...)
	s.produce(2, encode(object{"session_id": "osei-bad", "user_id": eraseUser, "role": "nobody"}))
	s.produce(3, privacyChat("", "u-qiu", "qiu", 4)...)
	s.eraseVerified("--user", eraseUser)
	s.privacyPair()
	s.awaitErased()
	s.expectCounts(4, 29)
	for _, r := range s.records("osei-new", 8) {
		lacks(t, "a record", r.raw, "peanuts", "arcel", `"context"`)
	}
}

func TestErasureWinsARaceWithLiveTraffic(t *testing.T) {
	s := newSite(t)
	s.privacyPair()
	const sessions = 8
	var chats [][]string
	for i := range sessions {
		chats = append(chats, privacyChat("", []string{"u-osei", "u-qiu"}[i/partitions], fmt.Sprint([]string{"osei-", "qiu-"}[i/partitions], i), 5000))
	}
	sent := 0
	round := func() {
		var records []*kgo.Record
		for i, chat := range chats {
			records = append(records, &kgo.Record{Topic: s.events, Partition: int32(i % partitions), Value: []byte(chat[sent])})
		}
		check(t, s.kafka.ProduceSync(s.ctx(), records...).FirstErr())
		sent++
	}
	for range 10 {
		round()
	}
	erase := s.spawn(nil, "erase", "--yes", "--user", "u-osei")
	eventually(t, "the erasure", func() bool { round(); return erase.exited() })
	erase.succeed()
	round()
	s.awaitErased()
	s.expectCounts(sent*sessions/2, sent*sessions)
}

func TestErasureOutlastsAClickHouseOutage(t *testing.T) {
	s := newFragileSite(t)
	a, b := s.privacyPair()
	s.produce(0, privacyChat("acme", "u-osei", "osei-0", 4)...)
	s.produce(1, privacyChat("acme", "u-osei2", "osei-1", 4)...)
	s.expectCounts(8, 8)
	check(t, s.stack.Kill(devstack.ClickHouse))
	s.produce(0, encode(object{"tenant": "acme", "session_id": "osei-0", "role": "user", "content": "Thanks."}))
	s.settle()
	contains(t, "the complaint", s.refused("erase", "--yes", "--user", "u-osei", "--tenant", "acme"), "not verified")
	equal(t, "the sessions", s.postgres(eraseSessions), "osei-1 4")
	a.stop()
	b.stop()
	check(t, s.stack.Restart(s.ctx(), devstack.ClickHouse))

	// With no processor, running it again must finish the sessions that Postgres no longer knows.
	contains(t, "without a tenant", s.refused("erase", "--yes", "--user", "u-osei"), "--tenant")
	s.eraseVerified("--user", "u-osei", "--tenant", "acme")
	equal(t, "what is left", s.privacyTraces("osei-0"), "")

	check(t, s.stack.Kill(devstack.ClickHouse))
	s.refused("erase", "--yes", "--user", "u-osei2", "--tenant", "acme")
	check(t, s.stack.Restart(s.ctx(), devstack.ClickHouse))
	s.privacyPair()
	s.awaitErased()
	s.expectCounts(0, 9)
}

func TestExportGivesAUserAllThatIsTheirsAndNothingElse(t *testing.T) {
	s := newSite(t)
	s.privacyPair()
	s.produce(0, privacyChat(eraseTenant, eraseUser, "osei-0"+eraseAwkward, 4)...)
	s.produce(1, privacyChat(eraseTenant, eraseUser, "osei-1", 2)...)
	s.produce(2, privacyChat(eraseTenant, "u-qiu", "qiu", 4)...)
	s.produce(3, privacyChat("globex", eraseUser, "osei-1", 4)...)
	s.expectCounts(14, 14)
	text := s.run("export", "--user", eraseUser, "--tenant", eraseTenant)
	kinds := map[any]int{}
	for line := range strings.Lines(text) {
		kinds[decode[object](t, line)["kind"]]++
	}
	equal(t, "sessions, messages, constraints and audit rows", fmt.Sprint(kinds["session"], kinds["message"], kinds["constraint"], kinds["audit_event"]), "2 6 2 6")
	contains(t, "the export", text, "ana@example.com")
	lacks(t, "the export", text, "qiu", "globex")
	s.awaitAudit(`SELECT count() FROM audit_restores WHERE target = 'export'`, 2)
}
