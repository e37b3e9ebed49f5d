package api

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"weir/internal/engine"
	"weir/internal/session"
)

// shelf is a store of sessions in memory, which counts the rows that it hands out.
type shelf struct {
	sync.Mutex
	users map[string][]string // by session, the user_id of each row
	read  int
}

func (s *shelf) set(id string, users ...string) {
	s.Lock()
	defer s.Unlock()
	s.users[id] = users
}

func (s *shelf) refresh(_ context.Context, id session.ID, log engine.Log) (engine.Log, error) {
	s.Lock()
	defer s.Unlock()
	users := s.users[id.Session]
	if len(users) < len(log.Rows) || len(log.Rows) > 0 && log.Rows[0].UserID != users[0] {
		log.Rows = nil
	}
	for _, user := range users[len(log.Rows):] {
		log.Rows = append(log.Rows, &session.Row{Seq: len(log.Rows) + 1, Decision: session.Allow, UserID: user, EventID: user})
		s.read++
	}
	return log, nil
}

func newShelf(limit int) (*shelf, *Cache) {
	s := &shelf{users: map[string][]string{}}
	return s, NewCache(limit, s.refresh)
}

func mustOpen(t *testing.T, c *Cache, id string) *view {
	t.Helper()
	v, err := c.open(t.Context(), session.ID{Session: id})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestAHeldSessionDoesNotChangeAndNeverOutlivesItsLog(t *testing.T) {
	s, c := newShelf(1 << 20)
	s.set("s", "old")
	held, release := mustOpen(t, c, "s").fold(1)
	s.set("s", "old", "older")
	grown, releaseGrown := mustOpen(t, c, "s").fold(2)
	if held.Seq != 1 || grown.Seq != 2 || s.read != 2 {
		t.Errorf("the held session has %d events and the grown one %d, after %d rows were read", held.Seq, grown.Seq, s.read)
	}
	releaseGrown()
	if again, release := mustOpen(t, c, "s").fold(2); again != grown {
		t.Error("a released session was folded anew")
	} else {
		release()
	}

	s.set("s", "new", "newer") // it expired and began again
	v := mustOpen(t, c, "s")
	release()
	for range 2 {
		if state, _ := v.fold(2); state.SeqOf("old") != 0 || state.SeqOf("new") != 1 {
			t.Error("the new session was folded onto the old")
		}
	}
	s.set("s")
	if _, err := c.open(t.Context(), session.ID{Session: "s"}); !errors.Is(err, errNoSession) || len(c.entries)+c.bytes != 0 {
		t.Errorf("an erased session gave %v, and left %d entries of %d bytes", err, len(c.entries), c.bytes)
	}
}

func TestTheCacheKeepsTheLatestUsedWithinItsBytesAndEmptiesWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 50_000
		s, c := newShelf(limit)
		s.set("hot", "u")
		s.set("huge", strings.Split(strings.Repeat("u", 1000), "")...)
		for n := range 100 {
			s.set(fmt.Sprint(n), "u")
			for _, id := range []string{"hot", fmt.Sprint(n)} {
				_, release := mustOpen(t, c, id).fold(1)
				if release(); c.bytes > limit {
					t.Fatalf("the cache holds %d bytes", c.bytes)
				}
			}
		}
		if len(mustOpen(t, c, "huge").rows) != 1000 || mustOpen(t, c, "hot") == nil || s.read != 1101 {
			t.Errorf("%d rows were read, want each once", s.read)
		}
		time.Sleep(cacheIdle + 2*time.Second)
		if synctest.Wait(); len(c.entries)+c.bytes != 0 {
			t.Errorf("%d entries of %d bytes are left", len(c.entries), c.bytes)
		}
	})
}

func TestOverlappingRequestsEachSeeTheirOwnPrefix(t *testing.T) {
	s, c := newShelf(200_000) // outgrown halfway
	users := []string{"u"}
	s.set("s", users...)
	var all sync.WaitGroup
	for n := range 300 {
		users = append(users, fmt.Sprint(n))
		s.set("s", users...)
		all.Go(func() {
			v, err := c.open(t.Context(), session.ID{Session: "s"})
			if err != nil {
				t.Error(err)
				return
			}
			want := len(v.rows) - n%2
			state, release := v.fold(want)
			defer release()
			if state.Rows != want || state.Seq != want || len(v.rows) < n+2 {
				t.Errorf("a fold of %d of %d rows has %d", want, len(v.rows), state.Rows)
			}
		})
	}
	all.Wait()
}

func TestACrowdSharesARefreshButNeverOneThatBeganBeforeItCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newShelf(0)
		s.set("s", "u")
		slow, queries := make(chan struct{}), 0
		c := NewCache(1<<20, func(ctx context.Context, id session.ID, log engine.Log) (engine.Log, error) {
			queries++
			defer func() { <-slow }()
			return s.refresh(ctx, id, log)
		})
		var all sync.WaitGroup
		all.Go(func() { _, _ = c.open(t.Context(), session.ID{Session: "s"}) })
		synctest.Wait()
		s.set("s") // erased, after the first query has read it
		for range 20 {
			all.Go(func() {
				if _, err := c.open(t.Context(), session.ID{Session: "s"}); !errors.Is(err, errNoSession) {
					t.Errorf("a request that came after the erasure got %v", err)
				}
			})
		}
		synctest.Wait()
		close(slow)
		if all.Wait(); queries != 2 {
			t.Errorf("21 requests made %d queries", queries)
		}
	})
}
