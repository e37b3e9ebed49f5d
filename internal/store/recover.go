package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
)

// EraseAgain carries out an erasure that the database has lost, with the tombstone that it had.
func (s *Store) EraseAgain(ctx context.Context, subject engine.Subject, ban engine.Ban) error {
	if _, err := s.Erase(ctx, subject, ban.Topic, ban.Ends); err != nil {
		return err
	}
	_, err := s.pool.Exec(ctx, `UPDATE bans SET at = $2 WHERE key = $1`, s.subjectKey(subject), ban.At)
	return wrap("erase", err)
}

// Doomed returns the sessions that have a tombstone and are not deleted yet.
func (s *Store) Doomed(ctx context.Context) ([]engine.Subject, error) {
	rows, _ := s.pool.Query(ctx, `SELECT $2::text, tenant, name FROM duties WHERE kind = $1`, EraseDuty+engine.OfSession, engine.OfSession)
	subjects, err := pgx.CollectRows(rows, pgx.RowToStructByPos[engine.Subject])
	return subjects, wrap("list duties", err)
}
