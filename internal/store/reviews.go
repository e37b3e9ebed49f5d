package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/session"
)

// EachReview visits the calls that were held for a review, soonest to expire first, until visit wants no more. Only
// its session knows that one is settled; visit says so, and its duty is dropped, so that no later list pays for it.
// A nil tenant, or an empty session ID, stands for all.
func (s *Store) EachReview(ctx context.Context, tenant *string, sessionID string, visit func(id session.ID, callID string, seq int) (settled, more bool, err error)) error {
	const page = 200
	var last Duty
	var due time.Time
	for more := true; more; {
		rows, _ := s.pool.Query(ctx, `SELECT due, kind, tenant, session_id, seq, name FROM duties
			WHERE kind = $1 AND tenant = coalesce($2, tenant) AND $3 IN ('', session_id)
			AND (due, tenant, session_id, seq, name) > ($4, $5, $6, $7, $8) ORDER BY due, tenant, session_id, seq, name LIMIT $9`,
			ReviewDuty, tenant, sessionID, due, last.Tenant, last.SessionID, last.Seq, last.Name, page)
		duties, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Duty, error) {
			err := row.Scan(&due, &last.Kind, &last.Tenant, &last.SessionID, &last.Seq, &last.Name)
			return last, err
		})
		if err != nil {
			return wrap("list reviews", err)
		}
		var done []Duty
		for _, d := range duties {
			settled, wanted, err := visit(session.ID{Tenant: d.Tenant, Session: d.SessionID}, d.Name, d.Seq)
			if err != nil {
				return err
			} else if settled {
				done = append(done, d)
			}
			if more = wanted; !more {
				break
			}
		}
		if more = more && len(duties) == page; done != nil {
			if err := s.Done(ctx, done...); err != nil {
				return err
			}
		}
	}
	return nil
}
