package llm

import (
	"container/list"
	"context"
	"crypto/sha256"
	"sync"
)

const (
	cacheBytes = 4 << 20
	// entryBytes is roughly what an entry costs beside its answer. It also bounds the number of tiny answers.
	entryBytes = 256
)

// A digest stands for a request, so that the cache keeps none of the texts that were asked about.
type digest = [sha256.Size]byte

// A cache keeps the answers last used, in memory only, and lets identical calls in flight share one request.
type cache struct {
	mu      sync.Mutex
	room    int // bytes left
	entries map[digest]*entry
	recent  list.List // of the digests of answered entries, the last used first
}

type entry struct {
	place *list.Element // nil while in flight
	done  chan struct{} // closed once the fields below are set

	answer    string
	err       error
	abandoned bool
}

func newCache(bytes int) *cache { return &cache{room: bytes, entries: map[digest]*entry{}} }

// do returns the known answer, waits for the one in flight, or runs fetch, which must end when ctx does.
func (c *cache) do(ctx context.Context, key digest, fetch func() (string, error)) (string, error) {
	for ctx.Err() == nil {
		e, first := c.join(key)
		if first {
			e.answer, e.err = fetch()
			e.abandoned = e.err != nil && ctx.Err() != nil
			c.settle(key, e)
			return e.answer, e.err
		}
		select {
		case <-e.done:
			// One caller's cancellation or deadline is not another's: whoever still has time takes over.
			if !e.abandoned {
				return e.answer, e.err
			}
		case <-ctx.Done():
		}
	}
	return "", context.Cause(ctx)
}

func (c *cache) join(key digest) (e *entry, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	if !found {
		e = &entry{done: make(chan struct{})}
		c.entries[key] = e
	} else if e.place != nil {
		c.recent.MoveToFront(e.place)
	}
	return e, !found
}

func (c *cache) settle(key digest, e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(e.done)
	if e.err != nil {
		delete(c.entries, key)
		return
	}
	e.place = c.recent.PushFront(key)
	c.room -= entryBytes + len(e.answer)
	for c.room < 0 {
		oldest := c.recent.Remove(c.recent.Back()).(digest)
		c.room += entryBytes + len(c.entries[oldest].answer)
		delete(c.entries, oldest)
	}
}
