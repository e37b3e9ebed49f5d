package llm

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestIdenticalCallsShareOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, func(e *exchange) {
			advance(time.Second)
			e.answer(attackAnswer)
		})
		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() { s.expect(t, "same", nil) })
		}
		calls.Wait()
		s.expect(t, "same", nil)
		s.expectRequests(t, 1)
		if _, err := s.Injection(t.Context(), "same", true); err != nil {
			t.Error(err)
		}
		s.expectRequests(t, 2)
	})
}

func TestASharedCallOutlivesItsFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, func(e *exchange) {
			if e.number == 1 {
				e.hang()
				return
			}
			e.answer(attackAnswer)
		})
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		calls.Go(func() {
			if _, err := s.Injection(ctx, "same", false); !errors.Is(err, context.Canceled) {
				t.Errorf("error %v", err)
			}
		})
		synctest.Wait()
		calls.Go(func() { s.expect(t, "same", nil) })
		synctest.Wait()
		cancel()
		calls.Wait()
	})
}

func TestAFullCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	c := newCache(2 * (entryBytes + 1))
	var fetched []byte
	for _, key := range []byte("abacab") {
		answer, err := c.do(t.Context(), digest{key}, func() (string, error) {
			fetched = append(fetched, key)
			return string(key), nil
		})
		if err != nil || answer != string(key) {
			t.Errorf("%c: got %q, %v", key, answer, err)
		}
	}
	if string(fetched) != "abcb" || len(c.entries) != 2 {
		t.Errorf("fetched %s, and kept %d", fetched, len(c.entries))
	}
}
