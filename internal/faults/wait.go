//go:build linux

package faults

import (
	"context"
	"fmt"
	"time"
)

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// await tries something until it succeeds or ctx ends.
func await(ctx context.Context, what string, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		} else if cause := sleep(ctx, 50*time.Millisecond); cause != nil {
			return fmt.Errorf("wait for %s (%w): %w", what, err, cause)
		}
	}
}

// drain waits for a count to reach zero. That may take any time, as long as it changes within patience.
func drain(ctx context.Context, what string, patience time.Duration, count func(context.Context) (int64, error)) error {
	var last int64
	for changed := time.Now(); ; {
		attempt, cancel := context.WithTimeout(ctx, patience)
		left, err := count(attempt)
		switch cancel(); {
		case err == nil && left == 0:
			return nil
		case err == nil && left != last:
			last, changed = left, time.Now()
		case time.Since(changed) > patience && err != nil:
			return fmt.Errorf("count %s: %w", what, err)
		case time.Since(changed) > patience:
			return fmt.Errorf("%d %s have been left for %v", last, what, patience)
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
