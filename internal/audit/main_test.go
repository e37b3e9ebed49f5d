package audit

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"weir/internal/detect"
	"weir/internal/devstack/stacktest"
	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) *DB {
	t.Helper()
	db, err := Open(Options{URL: url})
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

// fresh returns a database with no tables yet.
func fresh(t testing.TB) *DB {
	t.Helper()
	_, url := stacktest.Databases(t, stacktest.Shared(t))
	return open(t, url)
}

// output is an allowed user message, published as many seconds after start as its offset.
func output(offset int, tenant, sessionID, user string) *engine.Output {
	o := &engine.Output{ID: session.ID{Tenant: tenant, Session: sessionID}, UserID: user}
	o.Position, o.Published = session.Position{Topic: 1, Offset: int64(offset)}, start.Add(time.Duration(offset)*time.Second)
	o.Row = &session.Row{Position: o.Position, Seq: 1, Decision: session.Allow, Role: event.User, Policy: "v1"}
	return o
}

// findings are in shadow where a rule starts with a tilde.
func findings(rules ...string) (list []session.Finding) {
	for _, rule := range rules {
		name, shadow := strings.CutPrefix(rule, "~")
		list = append(list, session.Finding{Finding: detect.Finding{Rule: name, Shadow: shadow}})
	}
	return list
}

func load(t testing.TB, db *DB, bans engine.Bans, values ...[]byte) {
	t.Helper()
	unreadable, err := db.Load(t.Context(), values, func(_ context.Context, subjects func() []engine.Subject, load func(engine.Bans) error) error {
		found := engine.Bans{}
		if len(bans) > 0 {
			for _, subject := range subjects() {
				if ban, ok := bans[subject]; ok {
					found[subject] = ban
				}
			}
		}
		return load(found)
	})
	if must(t, err); unreadable > 0 {
		t.Fatalf("%d values were unreadable", unreadable)
	}
}

// A table collects an answer as text, a line to a row.
type table []map[string]string

func (rows *table) add(columns []string, values []any) error {
	row := map[string]string{"": ""}
	for i, value := range values {
		if t, ok := value.(time.Time); ok {
			value = t.Sub(start)
		}
		row[columns[i]] = fmt.Sprint(value)
		row[""] += fmt.Sprint(value, "|")
	}
	*rows = append(*rows, row)
	return nil
}

// pick returns some columns, or without names all of them.
func (rows table) pick(names string) string {
	var lines []string
	for _, row := range rows {
		var cells []string
		for name := range strings.SplitSeq(names, " ") {
			cells = append(cells, strings.TrimSuffix(row[name], "|"))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

func query(t testing.TB, db *DB, sql string) (rows table) {
	t.Helper()
	must(t, db.Query(t.Context(), sql, rows.add))
	return rows
}

func ask(t testing.TB, db *DB, name string, params Params) (rows table) {
	t.Helper()
	must(t, db.Ask(t.Context(), name, params, rows.add))
	return rows
}

func equal(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}
