package api

import (
	"context"
	"crypto/sha256"
	"math"
	"net/http"
	"slices"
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
