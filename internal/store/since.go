package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/session"
	"weir/internal/wire"
)

// A bookmark is the last chunk that Refresh has read. Its time tells it from a chunk of the same number in a session
// that expired and began again, or in a database that was restored.
type bookmark struct {
	first   int32
	written time.Time
	key     keys.Key
}

// Refresh brings a log up to date, reading only the rows that it lacks. The log is empty, or one that Refresh returned.
// The result is empty for a session that is unknown, past the retention, or erased, even if its rows have yet to be
// deleted. It cannot be appended to.
func (s *Store) Refresh(ctx context.Context, id session.ID, log engine.Log) (engine.Log, error) {
	key := s.keyOf(id)
	mark, _ := log.Handle.(bookmark)
	rows, _ := s.pool.Query(ctx, `SELECT h.wrapped_key, l.first_row, l.written_at, now(), CASE WHEN l.first_row > $2 THEN l.payload END
		FROM (SELECT * FROM session_heads WHERE key = $1 OFFSET 0) h,
		LATERAL (SELECT * FROM session_log WHERE session = h.key AND first_row >= $2 ORDER BY first_row OFFSET 0) l
		WHERE NOT EXISTS (SELECT FROM bans WHERE key = $1)
		AND NOT EXISTS (SELECT FROM duties WHERE (kind, tenant, name) = ($3, h.tenant, h.user_id))
		ORDER BY l.first_row`, key, mark.first, EraseDuty+engine.OfUser)
	var first int32
	var wrapped, payload []byte
	var written, now time.Time
	continues := len(log.Rows) == 0
	_, err := pgx.ForEachRow(rows, []any{&wrapped, &first, &written, &now, &payload}, func() (err error) {
		if payload == nil || !continues {
			continues = continues || first == mark.first && written.Equal(mark.written)
			return nil
		}
		if mark.first == 0 {
			secret, _, err := s.ring.Unwrap(wrapped, key[:])
			if err != nil {
				return err
			}
			mark.key = keys.NewKey(secret)
		}
		mark.first, mark.written = first, written
		log.Rows, err = openChunk(log.Rows, mark.key, key, first, payload)
		return err
	})
	switch {
	case err != nil:
		return engine.Log{}, wrap("load a session", err)
	case !continues:
		return s.Refresh(ctx, id, engine.Log{})
	case len(log.Rows) == 0 || s.Retention > 0 && now.Sub(mark.written) > s.Retention:
		return engine.Log{}, nil
	}
	return engine.Log{Handle: mark, Rows: log.Rows}, nil
}

// openChunk appends the rows of the sealed chunk that must come next.
func openChunk(rows []*session.Row, secret keys.Key, key sessionKey, first int32, payload []byte) ([]*session.Row, error) {
	plain, err := secret.Open(payload, label(key, first))
	if err != nil || int(first) != len(rows)+1 || len(plain) == 0 || plain[0] != formatVersion {
		return nil, fmt.Errorf("session %x, row %d: %w", key, len(rows)+1, wire.ErrCorrupt)
	}
	for rest := string(plain[1:]); rest != "" && err == nil; {
		rows = append(rows, new(session.Row))
		rest, err = wire.Read(rest, rows[len(rows)-1])
	}
	return rows, err
}
