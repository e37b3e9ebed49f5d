package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Expire deletes the sessions that have had no event for the retention, and counts that nothing reads any more.
func (s *Store) Expire(ctx context.Context) (sessions int, err error) {
	const page = 1000
	const idle = `NOT EXISTS (SELECT FROM session_log WHERE session = h.key AND written_at > now() - $1::interval)`
	for after, more := (time.Time{}), true; more; {
		// Candidates are found before the lock is taken, since appends wait while it is held.
		rows, _ := s.pool.Query(ctx, `SELECT key, created_at FROM session_heads h
			WHERE created_at >= $2 AND created_at < now() - $1::interval AND `+idle+` ORDER BY created_at LIMIT $3`, s.Retention, after, page)
		var key sessionKey
		var keys []sessionKey
		if _, err = pgx.ForEachRow(rows, []any{&key, &after}, func() error { keys = append(keys, key); return nil }); err != nil || keys == nil {
			break
		}
		more = len(keys) == page
		err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, deletionLock); err != nil {
				return err
			}
			rows, _ := tx.Query(ctx, `SELECT key FROM session_heads h WHERE key = ANY($2) AND `+idle, s.Retention, keys)
			if keys, err = pgx.CollectRows(rows, pgx.RowTo[sessionKey]); err != nil {
				return err
			}
			batch := new(pgx.Batch)
			queueDeletion(batch, keys)
			return tx.SendBatch(ctx, batch).Close()
		})
		if err != nil {
			break
		}
		sessions += len(keys)
	}
	if err == nil {
		_, err = s.pool.Exec(ctx, `DELETE FROM usage WHERE written_at < now() - least($1::interval + '1 day', (length + 3600) * interval '2 seconds')`, s.Retention)
	}
	return sessions, wrap("enforce retention", err)
}
