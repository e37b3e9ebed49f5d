package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts  = 4
	firstBackOff = 200 * time.Millisecond
)

// A passingError is a fault that another attempt may not meet.
type passingError struct {
	error
	retryAfter time.Duration
}

// retry sends a request until it is answered, or no attempt is left or fits the deadline. It holds no slot while it waits.
func (c *Client) retry(ctx context.Context, l *lane, body []byte) (string, health, error) {
	seen := unknown
	for attempt := 1; ; attempt++ {
		release, err := c.takeSlot(ctx, l)
		if err != nil {
			return "", seen, err
		}
		answer, err := c.post(ctx, body)
		release()

		var fault passingError
		switch {
		case !errors.As(err, &fault):
			return answer, up, err
		case errors.Is(context.Cause(ctx), errTimeout):
			return "", down, errTimeout
		case ctx.Err() != nil:
			return "", seen, context.Cause(ctx)
		case attempt == maxAttempts:
			return "", down, fmt.Errorf("after %d attempts: %w", attempt, err)
		}
		seen = down
		wait := max(fault.retryAfter, backOff(attempt))
		if deadline, ok := ctx.Deadline(); ok && wait >= time.Until(deadline) {
			return "", down, fmt.Errorf("%w, and a retry in %s would be past the deadline", err, wait.Round(time.Millisecond))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", down, context.Cause(ctx)
		}
	}
}

// backOff doubles with each attempt. Half of it is random, so that calls that failed together do not return together.
func backOff(attempt int) time.Duration {
	half := firstBackOff << (attempt - 1) / 2
	return half + rand.N(half)
}

// retryAfter reads the header in both forms of RFC 9110, section 10.2.3. An unreadable one asks for no wait.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	// Out of range, ParseUint returns the greatest value, and 32 bits of seconds fit a Duration.
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
