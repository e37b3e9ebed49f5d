package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"weir/internal/session"
)

// Exists returns an error unless the session does. Like Constraints, it needs no key.
func (s *Store) Exists(ctx context.Context, id session.ID) error {
	var found bool
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM sessions WHERE tenant = $1 AND session_id = $2)`, id.Tenant, id.Session).Scan(&found)
	if err == nil && !found {
		return errors.New("there is no such session in this tenant")
	}
	return wrap("find the session", err)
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
