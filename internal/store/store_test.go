package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"weir/internal/devstack/stacktest"
	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/session"
	"weir/internal/wire"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const oldKey, newKey = "the-old-master-key-of-32-characters", "the-new-master-key-of-32-characters"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDatabase(t *testing.T) string {
	url, _ := stacktest.Databases(t, stacktest.Shared(t))
	return url
}

func open(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), Options{URL: url})
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func unlocked(t *testing.T, url, key, fallback string) *Store {
	t.Helper()
	s := open(t, url)
	check(t, s.Migrate(t.Context()))
	check(t, s.Unlock(t.Context(), keys.NewRing(key, fallback)))
	return s
}

// next loads a session, and returns the chunk that would add these messages to it.
func next(t *testing.T, s *Store, name string, messages ...string) engine.Chunk {
	t.Helper()
	id := session.ID{Tenant: "acme", Session: name}
	logs, err := s.Load(t.Context(), []session.ID{id})
	check(t, err)
	chunk := engine.Chunk{Handle: logs[0].Handle, ID: id, First: len(logs[0].Rows) + 1, Seq: len(logs[0].Rows)}
	for _, message := range messages {
		chunk.Seq++
		chunk.Rows = append(chunk.Rows, &session.Row{Seq: chunk.Seq, Decision: session.Allow, Message: message})
	}
	return chunk
}

func save(t *testing.T, s *Store, chunks ...engine.Chunk) error {
	return s.Append(t.Context(), engine.Changes{Chunks: chunks})
}

func expectMessages(t *testing.T, s *Store, name, want string) {
	t.Helper()
	logs, err := s.Load(t.Context(), []session.ID{{Tenant: "acme", Session: name}})
	check(t, err)
	var messages []string
	for _, row := range logs[0].Rows {
		messages = append(messages, row.Message)
	}
	if got := strings.Join(messages, " "); got != want {
		t.Errorf("session %s holds %q, want %q", name, got, want)
	}
}

func TestStaleOwnerIsFencedAndWritesNothing(t *testing.T) {
	url := newDatabase(t)
	owner, stale := unlocked(t, url, oldKey, ""), unlocked(t, url, oldKey, "")
	for _, message := range []string{"new", "existing"} {
		late, bystander := next(t, stale, "s", "lost", "lost"), next(t, stale, "bystander", "lost")
		check(t, save(t, owner, next(t, owner, "s", message)))
		if err := save(t, stale, bystander, late); !errors.Is(err, ErrStale) {
			t.Errorf("a stale write to a session that is %s gave %v", message, err)
		}
	}
	expectMessages(t, owner, "bystander", "")
	check(t, save(t, stale, next(t, stale, "s", "reloaded")))
	expectMessages(t, owner, "s", "new existing reloaded")
}

func TestExactlyOneOfRacingOwnersWins(t *testing.T) {
	s := unlocked(t, newDatabase(t), oldKey, "")
	chunks, errs := make([]engine.Chunk, 4), make([]error, 4)
	for i := range chunks {
		chunks[i] = next(t, s, "s", fmt.Sprint(i))
	}
	var owners sync.WaitGroup
	for i := range chunks {
		owners.Go(func() { errs[i] = save(t, s, chunks[i]) })
	}
	owners.Wait()
	winners := ""
	for i, err := range errs {
		if err == nil {
			winners += fmt.Sprint(i)
		} else if !errors.Is(err, ErrStale) {
			t.Error(err)
		}
	}
	if expectMessages(t, s, "s", winners); len(winners) != 1 {
		t.Errorf("the winners are %q", winners)
	}
}

func TestDamagedLogIsRefused(t *testing.T) {
	s := unlocked(t, newDatabase(t), oldKey, "")
	for name, damage := range map[string]string{
		"missing": `DELETE FROM session_log WHERE session = $1 AND first_row = 1`,
		"moved":   `UPDATE session_log SET payload = (SELECT payload FROM session_log WHERE session = $1 AND first_row = 1) WHERE session = $1`,
	} {
		check(t, save(t, s, next(t, s, name, "one")))
		check(t, save(t, s, next(t, s, name, "two")))
		id := session.ID{Tenant: "acme", Session: name}
		_, err := s.pool.Exec(t.Context(), damage, s.keyOf(id))
		check(t, err)
		if _, err := s.Load(t.Context(), []session.ID{id}); !errors.Is(err, wire.ErrCorrupt) {
			t.Errorf("a log with a %s row gave %v", name, err)
		}
	}
}

func TestRotationMovesEverySessionBesideLiveTraffic(t *testing.T) {
	const sessions = 5001 // more than a page
	url := newDatabase(t)
	before := unlocked(t, url, oldKey, "")
	ids, chunks := make([]session.ID, sessions), make([]engine.Chunk, sessions)
	for i := range ids {
		ids[i] = session.ID{Tenant: "acme", Session: fmt.Sprint(i)}
	}
	logs, err := before.Load(t.Context(), ids)
	check(t, err)
	for i, log := range logs {
		chunks[i] = engine.Chunk{Handle: log.Handle, ID: ids[i], First: 1, Seq: 1, Rows: []*session.Row{{Seq: 1, Message: "one"}}}
	}
	check(t, save(t, before, chunks...))
	if err := open(t, url).Unlock(t.Context(), keys.NewRing(newKey, "")); !errors.Is(err, keys.ErrWrongKey) || !Permanent(err) {
		t.Errorf("the new key alone gave %v before the rotation", err)
	}

	during := unlocked(t, url, newKey, oldKey)
	inFlight := next(t, during, "0", "two")
	if rotated, err := during.Rotate(t.Context()); err != nil || rotated != sessions {
		t.Fatalf("rotated %d sessions: %v", rotated, err)
	}
	check(t, save(t, during, inFlight))
	after := unlocked(t, url, newKey, "")
	_, err = after.Load(t.Context(), ids)
	check(t, err)
	expectMessages(t, after, "0", "one two")
}

func TestSchemaOfANewerReleaseIsRefused(t *testing.T) {
	s := unlocked(t, newDatabase(t), oldKey, "")
	_, err := s.pool.Exec(t.Context(), `INSERT INTO weir_migrations (version) VALUES (1000)`)
	check(t, err)
	if err := s.Migrate(t.Context()); !errors.Is(err, ErrNewerSchema) || !Permanent(err) {
		t.Errorf("got %v", err)
	}
}

func TestBadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{
		"postgres://weir:hunter2@127.0.0.1:port/weir", "postgres://weir:hunter2#x@127.0.0.1/weir?sslmode=no", "postgres://weir:hunter2%@127.0.0.1/weir",
		"postgres://127.0.0.1/weir?password=hunter2&sslmode=no", "weir:hunter2@127.0.0.1/weir", "host=127.0.0.1 password = hunter2 sslmode=no",
	} {
		if s, err := Open(t.Context(), Options{URL: url}); err == nil {
			s.Close()
			t.Errorf("%s is accepted", url)
		} else if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error has the password: %v", err)
		}
	}
}
