package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const attackAnswer = `{"attack":true}`

// bubble runs a subtest on synctest's clock, where waiting takes no real time.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func advance(d time.Duration) { <-time.After(d) }

func (s *standIn) expect(t *testing.T, text string, want error) {
	t.Helper()
	if attack, err := s.Injection(t.Context(), text, false); !errors.Is(err, want) || attack != (want == nil) {
		t.Errorf("%q: got %v, %v; want error %v", text, attack, err, want)
	}
}

func (s *standIn) expectRequests(t *testing.T, want int) {
	t.Helper()
	if got := s.requests.Load(); got != int64(want) {
		t.Errorf("%d requests, want %d", got, want)
	}
}

func TestOnlyPassingFaultsAreRetriedAndErrorsQuoteNothing(t *testing.T) {
	const private = "Marguerite"
	status := func(code int) func(*exchange) {
		return func(e *exchange) {
			e.Header().Set("Location", "/"+private)
			e.WriteHeader(code)
			e.write(private + testKey)
		}
	}
	for name, c := range map[string]struct {
		fault   func(*exchange)
		retried bool
	}{
		"429":         {status(429), true},
		"500":         {status(500), true},
		"status line": {func(e *exchange) { e.raw("HTTP/1.1 503 " + private + "\r\nConnection: close\r\n\r\n") }, true},
		"dropped":     {func(e *exchange) { e.raw("") }, true},
		"not HTTP":    {func(e *exchange) { e.raw(private + "\r\n\r\n") }, true},
		"half a body": {func(e *exchange) { e.raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" + private) }, true},
		"400":         {status(400), false},
		"401":         {status(401), false},
		"302":         {status(302), false},
		"307":         {status(307), false},
		"not JSON":    {status(200), false},
		"bad answer":  {func(e *exchange) { e.answer(`{"` + private + `":1}`) }, false},
	} {
		bubble(t, name, func(t *testing.T) {
			attempts := 1
			if c.retried {
				attempts = maxAttempts
			}
			s := newStandIn(t, func(e *exchange) {
				if e.number > attempts {
					e.answer(attackAnswer)
					return
				}
				c.fault(e)
			})
			_, err := s.Injection(t.Context(), private, false)
			if err == nil || strings.Contains(err.Error(), private) || strings.Contains(err.Error(), testKey) {
				t.Errorf("error %v", err)
			}
			s.expectRequests(t, attempts)
			s.expect(t, private, nil) // a failure is not cached
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	// synctest's clock starts at midnight on 1 January 2000.
	for header, c := range map[string]struct {
		least, most time.Duration
		givesUp     bool
	}{
		"3":                             {least: 3 * time.Second, most: 3 * time.Second},
		"Sat, 01 Jan 2000 00:00:02 GMT": {least: 2 * time.Second, most: 2 * time.Second},
		"Fri, 31 Dec 1999 00:00:00 GMT": {least: firstBackOff / 2, most: firstBackOff},
		"soon":                          {least: firstBackOff / 2, most: firstBackOff},
		"5":                             {givesUp: true},
		"99999999999999999999999":       {givesUp: true},
		"Sat, 01 Jan 2000 00:01:00 GMT": {givesUp: true},
	} {
		bubble(t, header, func(t *testing.T) {
			s := newStandIn(t, func(e *exchange) {
				if e.number > 1 {
					e.answer(attackAnswer)
					return
				}
				e.Header().Set("Retry-After", header)
				e.WriteHeader(http.StatusTooManyRequests)
			})
			start := time.Now()
			_, err := s.Injection(t.Context(), "hello", false)
			if took := time.Since(start); (err != nil) != c.givesUp || took < c.least || took > c.most {
				t.Errorf("took %s, error %v; want %+v", took, err, c)
			}
		})
	}
}

func TestTheDeadlineCoversTheQueueAndTheBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, func(e *exchange) {
			_ = http.NewResponseController(e.ResponseWriter).Flush()
			e.hang()
		})
		start := time.Now()
		var calls sync.WaitGroup
		for i := range 3 * s.options.Concurrency {
			calls.Go(func() { s.expect(t, fmt.Sprint(i), errTimeout) })
		}
		synctest.Wait()
		s.expectRequests(t, s.options.Concurrency)
		calls.Wait()
		if took := time.Since(start); took != s.options.Timeout {
			t.Errorf("took %s", took)
		}
	})
}

func TestStuckSummariesDoNotHoldUpChecks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, func(e *exchange) {
			if e.body.Format.Schema.Name == "summary" {
				e.hang()
				return
			}
			e.answer(attackAnswer)
		})
		start := time.Now()
		var calls sync.WaitGroup
		for i := range 3 * s.options.Concurrency {
			calls.Go(func() {
				_, err := s.Summarise(t.Context(), fmt.Sprint(i), 50)
				if took := time.Since(start); !errors.Is(err, errTimeout) || took != s.options.SummaryTimeout {
					t.Errorf("took %s, error %v", took, err)
				}
			})
		}
		synctest.Wait()
		s.expectRequests(t, s.options.Concurrency/2)
		s.expect(t, "meanwhile", nil)
		calls.Wait()
		s.expect(t, "afterwards", nil)
	})
}

func TestTheBreakerOpensAndOneProbeClosesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var healthy atomic.Bool
		s := newStandIn(t, func(e *exchange) {
			if healthy.Load() {
				e.answer(attackAnswer)
				return
			}
			e.hang()
		})
		for range breakerFailures {
			s.expect(t, "failing", errTimeout)
		}
		s.expect(t, "while open", errOpen)
		s.expectRequests(t, breakerFailures)

		advance(breakerRest)
		var probe sync.WaitGroup
		probe.Go(func() { s.expect(t, "failing probe", errTimeout) })
		synctest.Wait()
		s.expect(t, "beside the probe", errOpen)
		probe.Wait()
		s.expect(t, "after the probe", errOpen)

		advance(breakerRest)
		ctx, cancel := context.WithCancel(t.Context())
		probe.Go(func() { _, _ = s.Injection(ctx, "abandoned probe", false) })
		synctest.Wait()
		cancel()
		probe.Wait()

		healthy.Store(true)
		s.expect(t, "good probe", nil)
		s.expect(t, "closed again", nil)
	})
}

func TestRefusalsDoNotOpenTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, func(e *exchange) { e.write(completion("", "content_filter")) })
		for range 2 * breakerFailures {
			s.expect(t, "rude", errRefused)
		}
	})
}
