// Package llm asks an OpenAI-compatible endpoint for second opinions on injection and tool calls, further personal data and summaries.
//
// Every call ends within its deadline, with a complete, well-formed answer or an error. No error holds message text,
// a response body or the key, so errors are safe to log. The package starts no goroutine that outlives a call.
//
// Masking the text beforehand, screening what an answer says and falling back after an error are left to the pipeline.
package llm

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"time"
)

var errTimeout = errors.New("no answer within the deadline")

// A Client is safe for concurrent use.
type Client struct {
	options           Options
	http              *http.Client
	slots             semaphore
	checks, summaries lane
	cache             *cache
}

// A lane is one class of calls. Each has its own breaker: otherwise slow summaries would switch the checks off,
// and a summary sent as the probe would keep them off for as long as it took.
type lane struct {
	share   semaphore // how many of the client's slots it may hold
	breaker breaker
}

// New returns a client for options that passed Check. It makes no connection.
func New(o Options) *Client {
	o.Concurrency = max(o.Concurrency, minConcurrency)
	return &Client{
		options: o,
		http: &http.Client{
			Transport: &http.Transport{
				Proxy:                  http.ProxyFromEnvironment,
				MaxIdleConnsPerHost:    o.Concurrency,
				IdleConnTimeout:        time.Minute,
				TLSHandshakeTimeout:    10 * time.Second,
				MaxResponseHeaderBytes: 64 << 10,
			},
			// Following one would send the conversation to a place that the operator did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		slots:     make(semaphore, o.Concurrency),
		checks:    lane{share: make(semaphore, o.Concurrency)},
		summaries: lane{share: make(semaphore, o.Concurrency/2)},
		cache:     newCache(cacheBytes),
	}
}

// ask returns the answer to a prompt as read decodes it. Only an answer that read accepts is cached.
func ask[T any](ctx context.Context, c *Client, l *lane, p prompt, read func(answer string) (T, error)) (T, error) {
	var none T
	body, err := p.encode(c.options.Model)
	if err != nil {
		return none, err
	}
	answer, err := c.cache.do(ctx, sha256.Sum256(body), func() (string, error) {
		answer, err := c.call(ctx, l, body)
		if err == nil {
			_, err = read(answer)
		}
		return answer, err
	})
	if err != nil {
		return none, err
	}
	return read(answer)
}

// call sends a request if the lane's breaker allows, and tells the breaker what that showed of the endpoint.
func (c *Client) call(ctx context.Context, l *lane, body []byte) (string, error) {
	probe, err := l.breaker.admit()
	if err != nil {
		return "", err
	}
	answer, seen, err := c.retry(ctx, l, body)
	l.breaker.record(probe, seen)
	return answer, err
}
