package api

import (
	"context"
	"net/http"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/session"
)

// A Backend is what the routes work with, once the servers have answered.
type Backend struct {
	*Restorer
	Guardrail *Guardrail
	// Version is Weir's, and Instance this one's ID.
	Version, Instance string
	// Scan has what an engine with no store needs beside the policy.
	Scan engine.Options
	// Exchange publishes an event and returns its record. EventBytes is the most that one may have, headers included.
	Exchange   func(context.Context, Event) ([]byte, error)
	EventBytes int
	// Lag is the consumer group's, by partition.
	Lag         func(context.Context) ([]int64, error)
	Constraints func(context.Context, session.ID) ([]Constraint, error)
	// EachReview visits the calls that were held, of one tenant unless it is nil, and of one session unless it is "".
	EachReview func(ctx context.Context, tenant *string, sessionID string, visit func(id session.ID, callID string, seq int) (settled, more bool, err error)) error
	// Erase erases a user or a session. With a nil tenant, it refuses one that only tenants have.
	Erase func(ctx context.Context, kind, name string, tenant *string) (*Receipt, error)
	Trail *audit.DB
	// Hash is the keyed one that gave the audit rows their input_hash.
	Hash func(tenant, purpose, text string) string
}

func (b *Backend) serveGuardrail(w http.ResponseWriter, r *http.Request) error {
	return b.Guardrail.Serve(w, r)
}
