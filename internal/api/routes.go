package api

import (
	"context"
	"net/http"
	"time"

	"weir/schemas"
)

// A route is one that needs a token. schemas/openapi.yaml describes each.
type route struct {
	pattern string
	// rights are those of which the token needs one.
	rights []string
	serve  func(*Backend, http.ResponseWriter, *http.Request) error
	// patience and bodyBytes, if set, stand for the token's limits.
	patience  time.Duration
	bodyBytes int
	// streams says that it has no time limit but its own.
	streams bool
}

func anyOf(rights ...string) []string { return rights }

var routes = []route{
	{pattern: "GET /v1/me", serve: (*Backend).serveMe},
	{pattern: "GET /v1/status", rights: anyOf(mayRead), serve: (*Backend).serveStatus},
	{pattern: "POST /v1/events", rights: anyOf(mayPublish, mayReview, mayErase), serve: (*Backend).serveEvent},
	{pattern: "POST /v1/scan", rights: anyOf(mayRead, mayPublish), serve: (*Backend).serveScan},
	{pattern: "POST /v1/explain", rights: anyOf(mayRead), serve: (*Backend).explainText},
	{pattern: "GET /v1/sessions/{id}", rights: anyOf(mayRead), serve: (*Backend).serveTimeline},
	{pattern: "GET /v1/sessions/{id}/context", rights: anyOf(mayRead), serve: (*Backend).serveContext},
	{pattern: "GET /v1/sessions/{id}/constraints", rights: anyOf(mayRead), serve: (*Backend).serveConstraints},
	{pattern: "GET /v1/sessions/{id}/events/{seq}", rights: anyOf(mayRead), serve: (*Backend).explainEvent},
	{pattern: "POST /v1/restore", rights: anyOf(mayRestore), serve: (*Backend).serveWhole},
	{pattern: "POST /v1/restore/stream", rights: anyOf(mayRestore), serve: (*Backend).serveStream, streams: true},
	{pattern: "GET /v1/reviews", rights: anyOf(mayRead, mayReview), serve: (*Backend).serveReviews},
	{pattern: "POST /v1/approvals", rights: anyOf(mayReview), serve: (*Backend).serveApproval},
	{pattern: "POST /v1/erasures", rights: anyOf(mayErase), serve: (*Backend).serveErasure, patience: 10 * time.Minute},
	{pattern: "GET /v1/audit/{question}", rights: anyOf(mayRead), serve: (*Backend).serveAudit},
	{pattern: "POST /v1/audit/{question}", rights: anyOf(mayRead), serve: (*Backend).serveAudit},
	{pattern: "POST /beta/litellm_basic_guardrail_api", rights: anyOf(mayPublish), serve: (*Backend).serveGuardrail, bodyBytes: maxGuardrailBytes},
}

// openRoutes need no token.
func (o Options) openRoutes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET /healthz": func(w http.ResponseWriter, _ *http.Request) {
			respond(w, http.StatusOK, map[string]string{"status": "ok"})
		},
		"GET /readyz": func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
			defer cancel()
			if err := o.Ready(ctx); err != nil {
				fail(w, &Error{http.StatusServiceUnavailable, "not_ready", err.Error()})
				return
			}
			respond(w, http.StatusOK, map[string]string{"status": "ready"})
		},
		"GET /metrics": func(w http.ResponseWriter, r *http.Request) { o.Metrics.ServeHTTP(w, r) },
		"GET /openapi.yaml": func(w http.ResponseWriter, _ *http.Request) {
			setHeaders(w, "application/yaml")
			_, _ = w.Write(schemas.OpenAPI) // the client has gone
		},
	}
}
