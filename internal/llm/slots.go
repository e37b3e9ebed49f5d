package llm

import (
	"context"
	"fmt"
)

type semaphore chan struct{}

func (s semaphore) acquire(ctx context.Context) error {
	// select picks at random among ready cases, and would let a call that has ended take a free slot.
	if ctx.Err() == nil {
		select {
		case s <- struct{}{}:
			return nil
		case <-ctx.Done():
		}
	}
	return fmt.Errorf("wait for a slot: %w", context.Cause(ctx))
}

func (s semaphore) release() { <-s }

// takeSlot queues for the lane's share first, so that a backlog of summaries never stands in the common queue.
func (c *Client) takeSlot(ctx context.Context, l *lane) (release func(), err error) {
	if err := l.share.acquire(ctx); err != nil {
		return nil, err
	}
	if err := c.slots.acquire(ctx); err != nil {
		l.share.release()
		return nil, err
	}
	return func() {
		c.slots.release()
		l.share.release()
	}, nil
}
