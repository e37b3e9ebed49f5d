package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
	"weir/internal/session"
)

// The kinds of duty. The last two are followed by the kind of their subject.
const (
	ReviewDuty = "review"
	EraseDuty  = "erase "
	ScrubDuty  = "scrub "
)

// A Duty is work that was committed with a batch or an erasure, and that any instance may do when it is due.
type Duty struct {
	Kind, Tenant string
	// Name is the subject's, or for a review the call's ID.
	Name      string
	SessionID string
	// Seq is that of the call's event, or for a scrub the number of its erasure's ban, so that finishing one
	// erasure never ends the duty of a later one.
	Seq       int
	Partition int32
}

// queueDuties adds what a batch leaves to do, and the bans that take effect with it.
func (s *Store) queueDuties(batch *pgx.Batch, changes engine.Changes) {
	const duty = `INSERT INTO duties (kind, tenant, name, session_id, seq, partition, due) VALUES ($1, $2, $3, $4, $5, $6, coalesce($7, now())) ON CONFLICT DO NOTHING`
	const ban = `INSERT INTO bans (key) VALUES ($1) ON CONFLICT DO NOTHING`
	for _, chunk := range changes.Chunks {
		for _, row := range chunk.Rows {
			for _, call := range row.Calls {
				if call.Decision == session.Review {
					batch.Queue(duty, ReviewDuty, chunk.ID.Tenant, call.ID, chunk.ID.Session, call.Seq, row.Partition, time.UnixMilli(call.Expires))
				}
			}
			if row.RevokedToken != "" {
				batch.Queue(ban, s.subjectKey(engine.Subject{Kind: engine.OfToken, Tenant: chunk.ID.Tenant, Name: row.RevokedToken}))
			}
		}
	}
	for _, subject := range changes.Erasures {
		if batch.Queue(duty, EraseDuty+subject.Kind, subject.Tenant, subject.Name, "", 0, 0, nil); subject.Kind == engine.OfSession {
			batch.Queue(ban, s.subjectKey(subject))
		}
	}
}

// Claim returns the scrubs that are due, or else the other duties that are. One that is not Done within the lease is due again.
func (s *Store) Claim(ctx context.Context, scrubs bool, lease time.Duration) ([]Duty, error) {
	rows, _ := s.pool.Query(ctx, `UPDATE duties SET due = now() + $1::interval
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM duties WHERE due <= now() AND starts_with(kind, $2) = $3 ORDER BY due LIMIT 200 FOR UPDATE SKIP LOCKED))
		RETURNING kind, tenant, name, session_id, seq, partition`, lease, ScrubDuty, scrubs)
	duties, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Duty])
	return duties, wrap("claim duties", err)
}

// Scrubs returns all of a tenant's scrubs, whether or not an instance has claimed them.
func (s *Store) Scrubs(ctx context.Context, tenant string) ([]Duty, error) {
	rows, _ := s.pool.Query(ctx, `SELECT kind, tenant, name, session_id, seq, partition FROM duties WHERE starts_with(kind, $1) AND tenant = $2`, ScrubDuty, tenant)
	duties, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Duty])
	return duties, wrap("list duties", err)
}

// Done removes duties.
func (s *Store) Done(ctx context.Context, duties ...Duty) error {
	batch := new(pgx.Batch)
	for _, d := range duties {
		batch.Queue(`DELETE FROM duties WHERE (kind, tenant, name, session_id, seq) = ($1, $2, $3, $4, $5)`, d.Kind, d.Tenant, d.Name, d.SessionID, d.Seq)
	}
	return wrap("finish duties", s.pool.SendBatch(ctx, batch).Close())
}
