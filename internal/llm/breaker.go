package llm

import (
	"errors"
	"sync"
	"time"
)

const (
	breakerFailures = 5 // calls in a row, each with its retries
	breakerRest     = 10 * time.Second
)

var errOpen = errors.New("circuit open: the endpoint keeps failing")

// health is what a call showed of the endpoint.
type health int

const (
	unknown health = iota // nothing was sent, or the caller left
	// up includes refusals and unreadable answers. A text can provoke those, and must not switch off other sessions' checks.
	up
	down
)

// A breaker fails calls at once while the endpoint is down, so that each message does not wait out a deadline.
type breaker struct {
	mu       sync.Mutex
	failures int
	restEnds time.Time
	probing  bool
}

// admit lets all calls through a closed breaker, and one, the probe, through an open one that has rested.
// Each admitted call must be recorded.
func (b *breaker) admit() (probe bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failures < breakerFailures {
		return false, nil
	}
	if b.probing || time.Now().Before(b.restEnds) {
		return false, errOpen
	}
	b.probing = true
	return true, nil
}

func (b *breaker) record(probe bool, seen health) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if probe {
		b.probing = false
	}
	switch seen {
	case up:
		b.failures = 0
	case down:
		b.failures++
		b.restEnds = time.Now().Add(breakerRest)
	case unknown:
	}
}
