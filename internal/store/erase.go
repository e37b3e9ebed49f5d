package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
	"weir/internal/session"
)

// Erased is what an erasure removed.
type Erased struct {
	At                  time.Time
	Sessions            []string
	Events, Constraints int64
}

// Erase deletes a user's sessions, or one session, with their keys, and leaves a tombstone for each and the duty to
// scrub the audit trail. ends are the input topic's. Running it again is harmless.
func (s *Store) Erase(ctx context.Context, subject engine.Subject, topic uint64, ends []int64) (erased Erased, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, deletionLock); err != nil {
			return err
		}
		own := s.subjectKey(subject)
		erased.Sessions = []string{subject.Name}
		if subject.Kind == engine.OfUser {
			if erased.Sessions, err = sessionsOf(ctx, tx, subject); err != nil {
				return err
			}
		}
		keys := s.keysOf(subject.Tenant, erased.Sessions)
		batch := new(pgx.Batch)
		batch.Queue(`SELECT (SELECT coalesce(sum(seq), 0) FROM (SELECT max(seq) seq FROM session_log WHERE session = ANY($1) GROUP BY session) s),
			(SELECT count(*) FROM constraint_log WHERE session = ANY($1) AND NOT ended)`, keys).
			QueryRow(func(row pgx.Row) error { return row.Scan(&erased.Events, &erased.Constraints) })
		queueDeletion(batch, keys)
		batch.Queue(`DELETE FROM usage WHERE key = ANY($1)`, append(keys, own))
		batch.Queue(`DELETE FROM duties WHERE tenant = $1 AND (session_id = ANY($2) OR kind = $3 AND name = $4)`, subject.Tenant, erased.Sessions, EraseDuty+subject.Kind, subject.Name)
		batch.Queue(`INSERT INTO bans (key) SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING`, keys)
		batch.Queue(`INSERT INTO bans (key, topic, ends) VALUES ($1, $2, $3)
			ON CONFLICT (key) DO UPDATE SET id = DEFAULT, at = DEFAULT, topic = $2, ends = $3 RETURNING at`, own, int64(topic), ends).
			QueryRow(func(row pgx.Row) error { return row.Scan(&erased.At) })
		batch.Queue(`INSERT INTO duties (kind, tenant, name, seq) SELECT kind, $2, name, (SELECT id FROM bans WHERE key = $6)
			FROM (SELECT $1::text, unnest($3::text[]) UNION SELECT $4, $5) AS d (kind, name)`,
			ScrubDuty+engine.OfSession, subject.Tenant, erased.Sessions, ScrubDuty+subject.Kind, subject.Name, own)
		return tx.SendBatch(ctx, batch).Close()
	})
	return erased, wrap("erase", err)
}

func (s *Store) keysOf(tenant string, sessions []string) (keys []sessionKey) {
	for _, id := range sessions {
		keys = append(keys, s.keyOf(session.ID{Tenant: tenant, Session: id}))
	}
	return keys
}

func queueDeletion(batch *pgx.Batch, keys []sessionKey) {
	batch.Queue(`DELETE FROM session_heads WHERE key = ANY($1)`, keys)
	batch.Queue(`DELETE FROM session_log WHERE session = ANY($1)`, keys)
	batch.Queue(`DELETE FROM constraint_log WHERE session = ANY($1)`, keys)
}

// SessionsOf returns the IDs of a user's sessions, oldest first.
func (s *Store) SessionsOf(ctx context.Context, user engine.Subject) ([]string, error) {
	return sessionsOf(ctx, s.pool, user)
}

func sessionsOf(ctx context.Context, db querier, user engine.Subject) ([]string, error) {
	rows, _ := db.Query(ctx, `SELECT session_id FROM session_heads WHERE user_id = $2 AND user_id <> '' AND tenant = $1 ORDER BY created_at, session_id`, user.Tenant, user.Name)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// TenantsOf returns the tenants in which a user or a session of this name has anything stored, or an unfinished erasure.
func (s *Store) TenantsOf(ctx context.Context, kind, name string) ([]string, error) {
	query := `SELECT DISTINCT tenant FROM session_heads WHERE session_id = $1`
	if kind == engine.OfUser {
		query = `SELECT DISTINCT tenant FROM session_heads WHERE user_id = $1 AND user_id <> ''`
	}
	rows, _ := s.pool.Query(ctx, query+` UNION SELECT tenant FROM duties WHERE kind = ANY($2) AND name = $1 ORDER BY 1`, name, []string{EraseDuty + kind, ScrubDuty + kind})
	tenants, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return tenants, wrap("find tenants", err)
}

// Remaining counts the rows, in every table, of a subject and of the sessions that were erased with it.
func (s *Store) Remaining(ctx context.Context, subject engine.Subject, erased Erased) (rows int64, err error) {
	keys := s.keysOf(subject.Tenant, erased.Sessions)
	err = s.pool.QueryRow(ctx, `SELECT (SELECT count(*) FROM session_log WHERE session = ANY($1))
		+ (SELECT count(*) FROM constraint_log WHERE session = ANY($1)) + (SELECT count(*) FROM session_heads WHERE key = ANY($1))
		+ (SELECT count(*) FROM session_heads WHERE $2 AND user_id = $4 AND user_id <> '' AND tenant = $3 AND created_at < $5)
		+ (SELECT count(*) FROM duties WHERE tenant = $3 AND (session_id = ANY($6) OR kind = $7 AND name = ANY($6) OR kind = $8 AND name = $4))`,
		keys, subject.Kind == engine.OfUser, subject.Tenant, subject.Name, erased.At, append([]string{}, erased.Sessions...),
		ScrubDuty+engine.OfSession, ScrubDuty+subject.Kind).Scan(&rows)
	return rows, wrap("verify the erasure", err)
}
