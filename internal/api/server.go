// Package api is the HTTP server: probes, metrics and the console's page for anyone who can reach it, and /v1 for
// the holders of tokens.
//
// Every route goes through guard, which checks the token, its rights and its limits. A route checks the tenant
// itself, with its caller. No error quotes the request.
package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// Options are what the server needs from the start.
type Options struct {
	Settings
	Metrics, Console http.Handler
	// Ready returns why the service cannot process events, or nil.
	Ready func(context.Context) error
	// Backend returns nil until the service has started.
	Backend func() *Backend
	// Observe is told of each request to a route that needs a token. What it returns is told of the end, with the
	// refusal's code or "ok", and the cause of a failure that is not the caller's doing.
	Observe func(route string) (done func(code string, cause error))
}

// lastWords is how long requests may go on once the server is told to stop. Those that still wait then are answered
// before their connections are closed.
const lastWords = 4 * time.Second

// NewServer returns a server with every route.
func NewServer(o Options) *http.Server {
	all, paths := newCallers(o.Settings), map[string]methods{}
	add := func(pattern string, handler http.Handler) {
		method, path, _ := strings.Cut(pattern, " ")
		if paths[path] == nil {
			paths[path] = methods{}
		}
		paths[path][method] = handler
	}
	for pattern, handler := range o.openRoutes() {
		add(pattern, handler)
	}
	for _, route := range routes {
		add(route.pattern, o.guard(all, route))
	}
	mux := http.NewServeMux()
	for path, handlers := range paths {
		mux.Handle(path, handlers)
	}
	mux.HandleFunc("/", o.serveRest)
	ctx, stop := context.WithCancel(context.Background())
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// A route that needs a token replaces these with its own.
		ReadTimeout: time.Minute, WriteTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p := r.URL.EscapedPath(); p != path.Clean("/"+p) { // the mux would redirect, and quote it
				fail(w, errNoRoute)
				return
			}
			mux.ServeHTTP(w, r)
		}),
	}
	server.RegisterOnShutdown(func() { time.AfterFunc(lastWords, stop) })
	return server
}

// methods are one path's handlers. The mux could choose among them, but its refusal is not JSON.
type methods map[string]http.Handler

func (m methods) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := m[r.Method]
	if r.Method == http.MethodHead {
		handler = m[http.MethodGet]
	}
	if handler == nil {
		allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
		w.Header().Set("Allow", allowed)
		fail(w, &Error{http.StatusMethodNotAllowed, "method_not_allowed", "this path takes " + allowed})
		return
	}
	handler.ServeHTTP(w, r)
}

var errNoRoute = &Error{http.StatusNotFound, "not_found", "there is no such route; /openapi.yaml lists them"}

// serveRest gives the console every path that is not a route's.
func (o Options) serveRest(w http.ResponseWriter, r *http.Request) {
	if p := r.URL.Path; o.Console == nil || p != "/" && !strings.HasPrefix(p, "/console/") {
		fail(w, errNoRoute)
		return
	}
	methods{http.MethodGet: o.Console}.ServeHTTP(w, r)
}

func (o Options) guard(all callers, route route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		done, code := o.Observe(route.pattern), "ok"
		var cause error
		defer func() { done(code, cause) }()
		if err := o.serve(all, route, w, r); err != nil {
			refusal := refusalOf(err)
			if code = refusal.Code; refusal.Status >= http.StatusInternalServerError && r.Context().Err() != nil {
				code = "canceled" // by a client that has gone, so no server is at fault
			} else if refusal.Status == http.StatusServiceUnavailable {
				cause = err
			}
			if late, ok := errors.AsType[lateError](err); !ok {
				fail(w, refusal)
			} else if late.abort {
				panic(http.ErrAbortHandler)
			}
		}
	})
}

func (o Options) serve(all callers, route route, w http.ResponseWriter, r *http.Request) error {
	c, err := all.of(w, r)
	if err != nil {
		return err
	} else if err := c.admit(w); err != nil {
		return err
	}
	defer c.leave()
	backend := o.Backend()
	if err := c.need(route.rights...); err != nil {
		return err
	} else if backend == nil {
		return &Error{http.StatusServiceUnavailable, "not_ready", "the service is starting"}
	}
	r = r.WithContext(withCaller(r.Context(), c))
	body := &heldBody{ReadCloser: http.MaxBytesReader(w, r.Body, int64(cmp.Or(route.bodyBytes, c.BodyBytes))), caller: c}
	defer body.release()
	if r.Body = body; route.streams {
		return route.serve(backend, w, r)
	}
	deadline, control := time.Now().Add(max(c.Timeout, route.patience)), http.NewResponseController(w)
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()
	// Every net/http connection has deadlines. The one for reading is later, since passing it cancels ctx.
	_, _ = control.SetReadDeadline(deadline.Add(100*time.Millisecond)), control.SetWriteDeadline(deadline.Add(c.Timeout+10*time.Second))
	return route.serve(backend, w, r.WithContext(ctx))
}
