//go:build linux

package faults

import (
	"context"
	"errors"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"weir/internal/devstack"
	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/session"
	"weir/internal/store"
	"weir/internal/wire"
)

// databases are the suite's own connections, which pass no proxy. They are the evidence.
type databases struct {
	store      *store.Store
	postgres   *pgxpool.Pool
	clickHouse clickhouse.Conn
}

// openDatabases needs a Postgres that an instance has migrated.
func openDatabases(ctx context.Context, stack *devstack.Stack) (d databases, err error) {
	options, err := clickhouse.ParseDSN(stack.ClickHouseURL)
	if err != nil {
		return d, err
	}
	var errs [3]error
	d.store, errs[0] = store.Open(ctx, store.Options{URL: stack.PostgresURL})
	d.postgres, errs[1] = pgxpool.New(ctx, stack.PostgresURL)
	d.clickHouse, errs[2] = clickhouse.Open(options)
	if err := errors.Join(errs[:]...); err != nil {
		return d, err
	}
	return d, d.store.Unlock(ctx, keys.NewRing(stack.Key, ""))
}

func (d databases) close() {
	d.store.Close()
	d.postgres.Close()
	_ = d.clickHouse.Close()
}

// logs reads sessions as an instance does, but so that one that is damaged hides no other.
func (d databases) logs(ctx context.Context, ids []session.ID) (all []stored, err error) {
	logs, err := d.store.Load(ctx, ids)
	if !errors.Is(err, wire.ErrCorrupt) {
		for _, log := range logs {
			all = append(all, stored{rows: log.Rows})
		}
		return all, err
	} else if len(ids) == 1 {
		return []stored{{damage: err}}, nil
	}
	for half := range slices.Chunk(ids, (len(ids)+1)/2) {
		some, err := d.logs(ctx, half)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func (d databases) sessions(ctx context.Context, ids []session.ID) ([]stored, error) {
	all, err := d.logs(ctx, ids)
	if err != nil {
		return nil, err
	}
	var wanted []string
	for _, id := range ids {
		wanted = append(wanted, id.Session)
	}
	rows, _ := d.postgres.Query(ctx, `SELECT session_id, events,
		ARRAY(SELECT text FROM constraints c WHERE (c.tenant, c.session_id) = (s.tenant, s.session_id) AND status = 'active')
		FROM sessions s WHERE session_id = ANY($1)`, wanted)
	var name string
	var view stored
	_, err = pgx.ForEachRow(rows, []any{&name, &view.events, &view.constraints}, func() error {
		s := &all[slices.Index(wanted, name)]
		s.events, s.constraints = view.events, slices.Sorted(slices.Values(view.constraints))
		return nil
	})
	return all, err
}

func (d databases) remaining(ctx context.Context, id session.ID) (int64, error) {
	return d.store.Remaining(ctx, engine.Subject{Kind: engine.OfSession, Tenant: id.Tenant, Name: id.Session}, store.Erased{Sessions: []string{id.Session}})
}

// erasuresLeft counts the duties that instances have still to do for erasures.
func (d databases) erasuresLeft(ctx context.Context) (left int64, err error) {
	err = d.postgres.QueryRow(ctx, `SELECT count(*) FROM duties WHERE kind <> $1`, store.ReviewDuty).Scan(&left)
	return left, err
}

func (d databases) auditRows(ctx context.Context, each func(auditRow)) error {
	var row auditRow
	var seq uint32
	return d.eachAuditRow(ctx, `SELECT topic_id, partition, offset, event_id, decision, seq, session_id, user_id, input_hash FROM audit_events`, func() {
		row.seq = int(seq)
		each(row)
	}, &row.Topic, &row.Partition, &row.Offset, &row.eventID, &row.decision, &seq, &row.sessionID, &row.userID, &row.inputHash)
}

func (d databases) restores(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	var name string
	return counts, d.eachAuditRow(ctx, `SELECT session_id FROM audit_restores`, func() { counts[name]++ }, &name)
}

func (d databases) eachAuditRow(ctx context.Context, query string, each func(), columns ...any) error {
	rows, err := d.clickHouse.Query(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}
