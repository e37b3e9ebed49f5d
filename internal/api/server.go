// Package api is the HTTP server: health, readiness and metrics for anyone who can reach it, and /v1 for the
// holder of the token.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Options are what the routes serve.
type Options struct {
	// Token is the bearer token. Without one, /v1 refuses everyone.
	Token   string
	Metrics http.Handler
	// Ready returns why the service cannot process events, or nil.
	Ready func(context.Context) error
	// Restorer returns nil until the service has started.
	Restorer func() *Restorer
}

// NewServer returns a server with every route.
func NewServer(o Options) *http.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if err := o.Ready(ctx); err != nil {
			fail(w, &Error{http.StatusServiceUnavailable, "not_ready", err.Error()})
			return
		}
		respond(w, http.StatusOK, map[string]string{"status": "ready"})
	})
	mux.Handle("GET /metrics", o.Metrics)
	mux.Handle("POST /v1/restore", o.guarded((*Restorer).serveWhole))
	mux.Handle("POST /v1/restore/stream", o.guarded((*Restorer).serveStream))
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
}

func (o Options) guarded(serve func(*Restorer, http.ResponseWriter, *http.Request) error) http.Handler {
	want := sha256.Sum256([]byte(o.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(token)))
		restorer := o.Restorer()
		switch {
		case o.Token == "":
			fail(w, &Error{http.StatusUnauthorized, "unauthorized", "the API is off until WEIR_API_TOKEN is set"})
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, &Error{http.StatusUnauthorized, "unauthorized", "send WEIR_API_TOKEN as a bearer token"})
		case restorer == nil:
			fail(w, &Error{http.StatusServiceUnavailable, "not_ready", "the service is starting"})
		default:
			if err := serve(restorer, w, r); err != nil {
				fail(w, err)
			}
		}
	})
}

// An Error is a refusal that the caller is told. It never quotes the request.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

func refusalOf(err error) *Error {
	refusal := &Error{http.StatusServiceUnavailable, "unavailable", err.Error()}
	errors.As(err, &refusal)
	return refusal
}

func fail(w http.ResponseWriter, err error) {
	refusal := refusalOf(err)
	respond(w, refusal.Status, map[string]any{"error": refusal})
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func respond(w http.ResponseWriter, status int, body any) {
	setHeaders(w, "application/json")
	w.WriteHeader(status)
	_ = writeLine(w, body) // the client has gone
}

func writeLine(w http.ResponseWriter, body any) error {
	line, err := json.Marshal(body, lenient)
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}
