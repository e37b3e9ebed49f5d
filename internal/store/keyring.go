package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"weir/internal/keys"
)

var hashKeyLabel = []byte("hash key")

// Unlock opens the database's hash key with the ring, creating it in a new database. It must come before any use
// of sessions.
func (s *Store) Unlock(ctx context.Context, ring *keys.Ring) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO keyring VALUES ('hash', $1) ON CONFLICT DO NOTHING`, ring.Wrap(ring.HashSecret, hashKeyLabel))
	if err != nil {
		return wrap("create the hash key", err)
	}
	secret, err := s.hashKey(ctx, ring)
	if err == nil {
		s.ring, s.Hasher = ring, keys.NewHasher(secret)
	}
	return err
}

func (s *Store) hashKey(ctx context.Context, ring *keys.Ring) ([]byte, error) {
	var wrapped []byte
	if err := s.pool.QueryRow(ctx, `SELECT wrapped FROM keyring WHERE name = 'hash'`).Scan(&wrapped); err != nil {
		return nil, wrap("read the hash key", err)
	}
	secret, _, err := ring.Unwrap(wrapped, hashKeyLabel)
	return secret, err
}

// Rotate wraps under the master key every key that is under the fallback, and returns how many sessions that was.
// It can run beside live traffic, and be stopped and run again.
func (s *Store) Rotate(ctx context.Context) (rotated int, err error) {
	const page = 5000
	for after, more := (sessionKey{}), true; more; {
		rows, _ := s.pool.Query(ctx, `SELECT key, wrapped_key FROM session_heads WHERE key > $1 ORDER BY key LIMIT $2`, after, page)
		var stale []sessionKey
		var rewrapped [][]byte
		var wrapped []byte
		read, err := pgx.ForEachRow(rows, []any{&after, &wrapped}, func() error {
			secret, current, err := s.ring.Unwrap(wrapped, after[:])
			if err == nil && !current {
				stale, rewrapped = append(stale, after), append(rewrapped, s.ring.Wrap(secret, after[:]))
			}
			return err
		})
		if err == nil {
			_, err = s.pool.Exec(ctx, `UPDATE session_heads SET wrapped_key = new.wrapped
				FROM unnest($1::uuid[], $2::bytea[]) AS new (key, wrapped) WHERE session_heads.key = new.key`, stale, rewrapped)
		}
		if err != nil {
			return rotated, fmt.Errorf("rotate session keys: %w", err)
		}
		rotated, more = rotated+len(stale), read.RowsAffected() == page
	}
	// Last, so that the new key alone cannot start an instance before it opens every session.
	secret, err := s.hashKey(ctx, s.ring)
	if err == nil {
		_, err = s.pool.Exec(ctx, `UPDATE keyring SET wrapped = $1 WHERE name = 'hash'`, s.ring.Wrap(secret, hashKeyLabel))
	}
	return rotated, wrap("rotate the hash key", err)
}
