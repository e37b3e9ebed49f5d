package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"weir/internal/engine"
	"weir/internal/session"
	"weir/migrations"
)

func TestEveryFieldReachesItsColumn(t *testing.T) {
	db, o := fresh(t), output(7, "t", "s", "u")
	o.Profile, o.Tier, o.ContextTokens, o.Position.Partition = "p", "pro", 11, 3
	for i := range o.Timings {
		o.Timings[i] = time.Duration(1500 + 1000*i)
	}
	r := o.Row
	r.EventID, r.Seq, r.Control, r.Purpose, r.Consent, r.Reviewer, r.Error.Code, r.InputHash = "e", 2, "approval", "care", "c", "rev", "code", "0123456789abcdef"
	r.Findings, r.Fallbacks, r.Risk, r.InputTokens = findings("a", "b", "~c"), []string{"f"}, 1.5, 5
	r.Scores = []session.Score{{Name: "injection", Value: 0.25}, {Name: "abuse", Value: 0.75}}
	r.Calls = []session.Call{{Name: "x", Decision: session.Allow, Confidence: 0.5}, {Name: "y", Decision: session.Block, Reason: "why", Confidence: 1}}
	restore := Restore{start.UnixMilli(), "id", "t", "s", "u", "actor", "arguments", "call", "restored", []string{"[A_1]"}, []string{"[B_1]"}, []string{"rule"}, 4, true}
	load(t, db, nil, append(Encode("events", []*engine.Output{o}, o.Published.Add(time.Millisecond)), restore.Encode())...)
	equal(t, "the event", query(t, db, `SELECT * FROM audit_events`).pick(""),
		"7s|t|s|e|u|2|p|pro|user|approval|allow|care|c|rev|code|[a b]|[c]|[f]|[x y]|[allow block]|[ why]|[0.5 1]|0.25|0.75|1.5|5|11|v1|1000|"+
			"1.5|2.5|3.5|4.5|5.5|6.5|7.5|events|1|3|7|30313233343536373839616263646566")
	equal(t, "the restore", query(t, db, `SELECT * FROM audit_restore_rows`).pick(""), "0s|id|t|s|u|actor|arguments|call|restored|[[A_1]]|[[B_1]]|4|[rule]|true")
}

func TestALargeLoadIsOnePartWithEveryRowIntact(t *testing.T) {
	const rows = 3 * 8192
	db := fresh(t)
	var outputs []*engine.Output
	for i := range rows {
		o := output(i, fmt.Sprint("t", i/3%700), fmt.Sprint("s", i), "")
		if i/8192 != 1 { // the middle block has no items at all
			o.Row.Findings = findings(fmt.Sprint("r", i%5), "all")
		}
		outputs = append(outputs, o)
	}
	load(t, db, nil, Encode("events", outputs, start)...)
	equal(t, "parts, and rows as they were sent", query(t, db, `SELECT uniqExact(_part), countIf(session_id = concat('s', toString(offset))
		AND tenant = concat('t', toString(intDiv(offset, 3) % 700))
		AND rule_hits = if(intDiv(offset, 8192) = 1, [], [concat('r', toString(offset % 5)), 'all'])) FROM audit_event_rows`).pick(""), fmt.Sprint("1|", rows))
}

func TestDamagedValuesAreCountedAndTheRestLoad(t *testing.T) {
	db, two := fresh(t), Encode("events", []*engine.Output{output(0, "", "a", ""), output(1, "", "b", "")}, start)[0]
	values := append([][]byte{nil, {9, 9}, two[:len(two)-3], {restoreRows, 200}}, Encode("events", []*engine.Output{output(2, "", "c", "")}, start)...)
	unreadable, err := db.Load(t.Context(), values, func(_ context.Context, subjects func() []engine.Subject, load func(engine.Bans) error) error {
		subjects()
		return load(nil)
	})
	must(t, err)
	equal(t, "unreadable", fmt.Sprint(unreadable), "4")
	equal(t, "loaded", ask(t, db, "search", nil).pick("session_id"), "c\na")
}

func TestErasureAndRetentionReachEveryAnswer(t *testing.T) {
	db := told(t)
	must(t, db.conn.Exec(t.Context(), `SYSTEM START MERGES audit_event_rows`))
	answers := func() (text string) {
		for _, q := range Questions {
			text += ask(t, db, q.Name, wide(q, Params{"tenant": "acme"})).pick("")
		}
		return text
	}
	must(t, db.delete(t.Context(), noRows)) // as on a cluster
	if !strings.Contains(answers(), "|ana|") {
		t.Fatal("the user is not there to erase")
	}
	counts := ask(t, db, "usage", nil).pick("") + ask(t, db, "rules", nil).pick("")
	must(t, db.Scrub(t.Context(), OfSessions("acme", []string{"s-1"})[0]))
	load(t, db, engine.Bans{{Kind: engine.OfSession, Tenant: "acme", Name: "s-1"}: {}}, story()...)
	if left := answers(); strings.Contains(left, "|ana|") || strings.Contains(left, "s-1") {
		t.Errorf("the erased session is in:\n%s", left)
	}
	equal(t, "counts after the erasure", ask(t, db, "usage", nil).pick("")+ask(t, db, "rules", nil).pick(""), counts)
	must(t, db.Expire(t.Context(), start.Add(time.Minute), 0))
	equal(t, "answers after expiry", answers(), "")
}

func TestTheFirstReleasesTrailMigratesWhole(t *testing.T) {
	db := fresh(t)
	for _, statement := range statements(migrations.ClickHouse()[0]+"CREATE TABLE weir_migrations (version UInt32) ENGINE = ReplacingMergeTree ORDER BY version;\nINSERT INTO weir_migrations SELECT 1", false) {
		must(t, db.conn.Exec(t.Context(), statement))
	}
	db.migrated.Store(true)
	load(t, db, nil, story()...)
	load(t, db, nil, story()...)
	const everything = `SELECT toString(tuple(*)) AS r FROM audit_events UNION ALL SELECT toString(tuple(*)) AS r FROM audit_restores`
	rows := func() string {
		return strings.Join(slices.Sorted(strings.Lines(query(t, db, everything).pick("")+"\n")), "")
	}
	before := rows()
	var instances errgroup.Group
	for range 3 {
		instances.Go(func() error { return db.Migrate(t.Context()) })
	}
	must(t, instances.Wait())
	equal(t, "the rows", rows(), before)
	equal(t, "an old hash", ask(t, db, "hash", Params{"hash": attackHash}).pick("session_id events"), "s-2|2\ns-1|1")
	equal(t, "usage with no prices", ask(t, db, "usage", Params{"tenant": "acme"}).pick("cost estimated_tokens"), "0|2100")
	db.NotePrices("v3", prices(1, 1))
	load(t, db, nil)
	equal(t, "usage at the first prices", ask(t, db, "usage", Params{"tenant": "acme"}).pick("cost estimated_tokens"), "0.0021|2100")
}

func TestAReplicatedDatabaseGetsOnlyReplicatedTables(t *testing.T) {
	tables := 0
	for _, statement := range statements(strings.Join(migrations.ClickHouse(), ""), true) {
		if strings.Contains(statement, "CREATE TABLE") {
			if tables++; !strings.Contains(statement, "ENGINE = ReplicatedReplacingMergeTree") {
				t.Errorf("not replicated:\n%s", statement)
			}
		}
	}
	equal(t, "tables", fmt.Sprint(tables), "3")
}
