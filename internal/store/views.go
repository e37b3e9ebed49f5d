package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"weir/internal/session"
)

// PartitionOf returns the one that a session began on, and an error if there is no such session. Like Constraints, it needs no key.
func (s *Store) PartitionOf(ctx context.Context, id session.ID) (partition int32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT partition FROM session_heads WHERE tenant = $1 AND session_id = $2`, id.Tenant, id.Session).Scan(&partition)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errors.New("there is no such session in this tenant")
	}
	return partition, wrap("find the session", err)
}

// A Constraint is a row of the constraints view.
type Constraint struct {
	ID     string
	Seq    int
	Kind   string
	Status string
	Text   string
}

// Constraints lists a session's constraints, ended ones too, oldest first.
func (s *Store) Constraints(ctx context.Context, id session.ID) ([]Constraint, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, seq, kind, status, text FROM constraints WHERE tenant = $1 AND session_id = $2 ORDER BY seq, id`, id.Tenant, id.Session)
	list, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Constraint])
	return list, wrap("list constraints", err)
}
