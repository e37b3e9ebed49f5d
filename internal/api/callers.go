package api

import (
	"context"
	"crypto/sha256"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// A caller is the holder of a token.
type caller struct {
	Token
	name            string
	limiter         *rate.Limiter
	requests, bytes atomic.Int64 // in flight
}

// callers are found by their token's hash, so the time of a look-up says nothing about any token.
type callers map[[sha256.Size]byte]*caller

func newCallers(s Settings) callers {
	all := callers{}
	for name, t := range s.all() {
		all[sha256.Sum256([]byte(t.Token))] = &caller{Token: t, name: name, limiter: rate.NewLimiter(rate.Limit(t.Rate), int(math.Ceil(t.Rate)))}
	}
	return all
}

func (all callers) of(w http.ResponseWriter, r *http.Request) (*caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = r.Header.Get("X-Api-Key")
	}
	if c := all[sha256.Sum256([]byte(strings.TrimSpace(token)))]; c != nil {
		return c, nil
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	if len(all) == 0 {
		return nil, &Error{http.StatusUnauthorized, "unauthorized", "the API is off until WEIR_API_TOKEN or api.tokens is set"}
	}
	return nil, &Error{http.StatusUnauthorized, "unauthorized", "send WEIR_API_TOKEN, or one of api.tokens, as a bearer token"}
}

type callerKey struct{}

func withCaller(ctx context.Context, c *caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// callerOf returns who sent a request to a route that needs a token.
func callerOf(r *http.Request) *caller { return r.Context().Value(callerKey{}).(*caller) }

// actorOf names a request's sender in audit rows.
func actorOf(r *http.Request) string { return "api " + r.RemoteAddr + " " + callerOf(r).name }

func (c *caller) may(anyOf ...string) bool {
	return slices.ContainsFunc(anyOf, func(right string) bool { return slices.Contains(c.Rights, right) })
}

func (c *caller) need(anyOf ...string) error {
	if len(anyOf) == 0 || c.may(anyOf...) {
		return nil
	}
	return &Error{http.StatusForbidden, "forbidden", "this needs a token with the right " + strings.Join(anyOf, " or ")}
}

var errWrongTenant = &Error{http.StatusForbidden, "wrong_tenant", "this token is bound to one tenant: name that one, or none"}

// tenant returns the tenant that a request is about, given the one that it names.
func (c *caller) tenant(named ID) (ID, error) {
	if c.Tenant == "" {
		return named, nil
	} else if named != "" && string(named) != c.Tenant {
		return "", errWrongTenant
	}
	return ID(c.Tenant), nil
}

// tenants is tenant for a request in which naming none, with nil, means all.
func (c *caller) tenants(named *ID) (*string, error) {
	if named == nil && c.Tenant == "" {
		return nil, nil
	} else if named == nil {
		named = new(ID)
	}
	tenant, err := c.tenant(*named)
	return new(string(tenant)), err
}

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
	caller *caller
	held   int64
}

func (b *heldBody) Read(p []byte) (int, error) {
	const fullBodies, least = 16, 128 << 20
	n, err := b.ReadCloser.Read(p)
	if b.held += int64(n); b.caller.bytes.Add(int64(n)) > max(fullBodies*int64(b.caller.BodyBytes), least) {
		return n, errBusy
	}
	return n, err
}

func (b *heldBody) release() { b.caller.bytes.Add(-b.held) }
