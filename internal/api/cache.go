package api

import (
	"container/list"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

const (
	// cacheIdle is how long an unused session stays, and so the longest that an erased one is left in memory.
	cacheIdle = 2 * time.Minute
	// keptStates is how many folds of one session are kept, for requests that overlap or look back.
	keptStates = 3
)

// A Cache keeps the sessions that requests have used lately. Each use asks the store for newer rows, so it never
// serves what the store would not.
type Cache struct {
	refresh func(context.Context, session.ID, engine.Log) (engine.Log, error)
	limit   int

	mu      sync.Mutex
	entries map[session.ID]*entry
	order   list.List // of *entry, the latest used first
	bytes   int
	sweeper *time.Timer
}

type entry struct {
	id    session.ID
	place *list.Element // nil once it is dropped
	used  time.Time
	turn  chan struct{} // held while it is refreshed, so that many requests for a long session load it once
	// begun counts the refreshes that have, and log is as of number fresh.
	begun atomic.Int64
	fresh int64
	log   engine.Log
	// states are folds of log that no request holds.
	states            []*pipeline.Session
	rowBytes, charged int
}

// NewCache returns one that holds about limit bytes. refresh brings a log up to date, and empties it if its session
// is gone.
func NewCache(limit int, refresh func(context.Context, session.ID, engine.Log) (engine.Log, error)) *Cache {
	return &Cache{refresh: refresh, limit: limit, entries: map[session.ID]*entry{}}
}

var errNoSession = &Error{http.StatusNotFound, "unknown_session", "there is no such session in this tenant"}

func (c *Cache) open(ctx context.Context, id session.ID) (*view, error) {
	e := c.entryOf(id)
	arrived := e.begun.Load()
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// A refresh that began after this request came is as good as its own, so a crowd shares one query.
	if e.fresh <= arrived {
		if err := c.update(ctx, e); err != nil {
			return nil, err
		}
	}
	if len(e.log.Rows) == 0 {
		return nil, errNoSession
	}
	return &view{e.id, slices.Clip(e.log.Rows), c, e}, nil
}

// update refreshes an entry whose turn the caller holds.
func (c *Cache) update(ctx context.Context, e *entry) error {
	number := e.begun.Add(1)
	log, err := c.refresh(ctx, e.id, e.log)
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.charge(e)
	if err != nil {
		return err
	}
	if !continues(log.Rows, e.log.Rows) {
		e.log, e.states, e.rowBytes = engine.Log{}, nil, 0
	}
	for _, row := range log.Rows[len(e.log.Rows):] {
		e.rowBytes += rowBytes(row)
	}
	e.log, e.fresh = log, number
	return nil
}

// continues reports whether rows were read on from earlier, and not afresh.
func continues(rows, earlier []*session.Row) bool {
	return len(rows) > 0 && len(earlier) > 0 && rows[0] == earlier[0]
}

func (c *Cache) entryOf(id session.ID) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[id]
	if e == nil {
		// Cloned, or the cache would pin the request that the names point into.
		e = &entry{id: session.ID{Tenant: strings.Clone(id.Tenant), Session: strings.Clone(id.Session)}, turn: make(chan struct{}, 1)}
		c.entries[e.id], e.place = e, c.order.PushFront(e)
	}
	if c.sweeper == nil {
		c.sweeper = time.AfterFunc(cacheIdle, c.sweep)
	}
	e.used = time.Now()
	c.order.MoveToFront(e.place)
	return e
}

// rowBytes estimates the memory of a row, with the text that it was read from.
func rowBytes(r *session.Row) int {
	bytes := 900 + len(r.Message) + 200*len(r.Findings) + 400*(len(r.Values)+len(r.Constraints))
	for _, call := range r.Calls {
		bytes += 200 + len(call.Arguments)
	}
	for _, turn := range r.Turns {
		bytes += 80 + len(turn.JSON)
	}
	if r.Recall != nil {
		bytes += len(r.Recall.JSON)
	}
	if r.Rewrite != nil {
		for _, turn := range r.Rewrite.Turns {
			bytes += 90 + len(turn.JSON)
		}
		for _, line := range r.Rewrite.Summary {
			bytes += 60 + len(line.Text)
		}
	}
	return bytes
}

// charge brings an entry's size up to date, and drops what no longer fits.
func (c *Cache) charge(e *entry) {
	const entryBytes = 2000
	if e.place == nil {
		return
	}
	size := entryBytes + e.rowBytes + len(e.states)*(entryBytes+e.rowBytes/3)
	if c.bytes, e.charged = c.bytes+size-e.charged, size; size > c.limit || e.rowBytes == 0 {
		c.drop(e)
	}
	for c.bytes > c.limit {
		c.drop(c.order.Back().Value.(*entry))
	}
}

func (c *Cache) drop(e *entry) {
	c.order.Remove(e.place)
	delete(c.entries, e.id)
	c.bytes, e.place = c.bytes-e.charged, nil
}

func (c *Cache) sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.sweeper = nil; c.order.Len() > 0; {
		oldest := c.order.Back().Value.(*entry)
		if left := cacheIdle - time.Since(oldest.used); left > 0 {
			c.sweeper = time.AfterFunc(max(left, time.Second), c.sweep)
			return
		}
		c.drop(oldest)
	}
}
