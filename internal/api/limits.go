package api

import (
	"io"
	"math"
	"net/http"
	"strconv"
)

var errBusy = &Error{http.StatusTooManyRequests, "busy", "this token has too many requests, or too many bytes, in flight (api.in_flight)"}

// admit counts a request against the token's limits. Unless it fails, call leave when the request ends.
func (c *caller) admit(w http.ResponseWriter) error {
	if !c.limiter.Allow() {
		w.Header().Set("Retry-After", strconv.FormatFloat(math.Ceil((1-min(c.limiter.Tokens(), 0.999))/c.Rate), 'f', 0, 64))
		return &Error{http.StatusTooManyRequests, "rate_limited", "this token is over its rate of requests (api.rate)"}
	} else if c.requests.Add(1) > int64(c.InFlight) {
		c.leave()
		return errBusy
	}
	return nil
}

func (c *caller) leave() { c.requests.Add(-1) }

// A heldBody counts what is read against its token until it is released. The bounds on requests and on the size of
// each would otherwise allow gigabytes.
type heldBody struct {
	io.ReadCloser
	caller     *caller
	read, held int64
}

func (b *heldBody) Read(p []byte) (int, error) {
	const fullBodies, least = 16, 128 << 20
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	more := max(b.read-b.held, 0)
	if b.held += more; more > 0 && b.caller.bytes.Add(more) > max(fullBodies*int64(b.caller.BodyBytes), least) {
		return n, errBusy
	}
	return n, err
}

// reuse says that what comes next takes the place of what was read, so a stream counts for its longest line.
func (b *heldBody) reuse() { b.read = 0 }

func (b *heldBody) release() { b.caller.bytes.Add(-b.held) }
