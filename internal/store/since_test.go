package store

import (
	"strings"
	"testing"
	"time"

	"weir/internal/engine"
	"weir/internal/session"
)

func TestRefreshReadsOnlyNewerRowsAndNothingOfASessionThatIsGone(t *testing.T) {
	s := unlocked(t, newDatabase(t), oldKey, "")
	s.Retention = time.Hour
	var log engine.Log
	expect := func(want string) {
		t.Helper()
		var err error
		log, err = s.Refresh(t.Context(), session.ID{Tenant: "acme", Session: "s"}, log)
		check(t, err)
		var messages []string
		for _, row := range log.Rows {
			messages = append(messages, row.Message)
		}
		if got := strings.Join(messages, " "); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	add := func(messages ...string) {
		t.Helper()
		chunk := next(t, s, "s", messages...)
		chunk.UserID = "ana"
		check(t, save(t, s, chunk))
	}
	run := func(sql string) {
		t.Helper()
		_, err := s.pool.Exec(t.Context(), sql)
		check(t, err)
	}
	expect("")
	add("a", "b")
	expect("a b")
	first := log.Rows[0]
	add("c")
	add("d")
	if expect("a b c d"); log.Rows[0] != first {
		t.Error("the old rows were read again")
	}
	expect("a b c d")

	run(`DELETE FROM session_log WHERE first_row = 4`) // as in a restored backup
	add("e")
	add("f")
	expect("a b c e f")
	run(`DELETE FROM session_log; DELETE FROM session_heads`) // it expired, and began again with the same numbers
	add("v", "w", "x", "y")
	add("z")
	expect("v w x y z")

	run(`UPDATE session_log SET written_at = written_at - interval '2 hours'`)
	expect("")
	run(`UPDATE session_log SET written_at = now()`)
	for _, subject := range []engine.Subject{{Kind: engine.OfUser, Tenant: "acme", Name: "ana"}, {Kind: engine.OfSession, Tenant: "acme", Name: "s"}} {
		expect("v w x y z")
		check(t, s.Append(t.Context(), engine.Changes{Erasures: []engine.Subject{subject}})) // an erase event, whose rows are not deleted yet
		expect("")
		run(`DELETE FROM duties`)
	}
}
