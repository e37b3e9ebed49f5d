package api

import (
	"cmp"
	"net/http"
	"time"

	"weir/internal/engine"
)

// A Receipt says what an erasure removed, and what was found of it afterwards.
type Receipt struct {
	Tenant           string      `json:"tenant"`
	UserID           string      `json:"user_id,omitzero"`
	SessionID        string      `json:"session_id,omitzero"`
	ErasedAt         time.Time   `json:"erased_at"`
	Sessions         int         `json:"sessions"`
	Events           int64       `json:"events"`
	Constraints      int64       `json:"constraints"`
	LeftInPostgres   int64       `json:"left_in_postgres"`
	LeftInClickHouse uint64      `json:"left_in_clickhouse"`
	Verified         bool        `json:"verified"`
	RemainsInKafka   []Remainder `json:"remains_in_kafka"`
}

// A Remainder is what a topic still holds. Kafka cannot delete one user's records.
type Remainder struct {
	Topic string `json:"topic"`
	Holds string `json:"holds"`
	Until string `json:"until"`
}

// The ways in which an erasure stops short.
var (
	ErrTenantNeeded = &Error{http.StatusConflict, "tenant_needed", "this ID is known only within tenants, and none is named"}
	ErrUnverified   = &Error{http.StatusServiceUnavailable, "unverified", "erased from Postgres, but not verified; a running processor finishes the rest by itself"}
)

func (b *Backend) serveErasure(w http.ResponseWriter, r *http.Request) error {
	const usage = "send a JSON object with either user_id or session_id, and tenant if they have one"
	var in struct {
		UserID    ID  `json:"user_id"`
		SessionID ID  `json:"session_id"`
		Tenant    *ID `json:"tenant"`
	}
	if err := readJSON(r, &in, usage); err != nil {
		return err
	} else if (in.UserID == "") == (in.SessionID == "") {
		return invalid(usage)
	}
	kind, name := engine.OfUser, in.UserID
	if name == "" {
		kind, name = engine.OfSession, in.SessionID
	}
	tenant, err := callerOf(r).tenants(in.Tenant)
	if err := cmp.Or(err, checkIDs(name, *cmp.Or(in.Tenant, new(ID)))); err != nil {
		return err
	}
	receipt, err := b.Erase(r.Context(), kind, string(name), tenant)
	if err != nil {
		return err
	}
	return answer(w, receipt)
}
