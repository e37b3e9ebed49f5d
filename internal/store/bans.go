package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
)

// Advisory locks. Appends share the first and a deletion takes it alone, so each wholly sees the other. Audit
// loaders share the second, apart from it so that a slow ClickHouse never holds up the stream.
const (
	deletionLock = 0x77656972_01
	loadingLock  = 0x77656972_02
)

func (s *Store) subjectKey(subject engine.Subject) (key sessionKey) {
	copy(key[:], s.Hasher.Hash(subject.Tenant, subject.Kind, subject.Name))
	return key
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Bans returns those of the subjects, and the number of the latest of all.
func (s *Store) Bans(ctx context.Context, subjects func() []engine.Subject) (engine.Bans, int64, error) {
	return s.bans(ctx, s.pool, subjects)
}

func (s *Store) bans(ctx context.Context, db querier, subjects func() []engine.Subject) (bans engine.Bans, mark int64, err error) {
	if err := db.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM bans`).Scan(&mark); err != nil || mark == 0 {
		return nil, 0, wrap("read erasures", err)
	}
	var list []engine.Subject
	var wanted []sessionKey
	seen := map[engine.Subject]bool{}
	for _, subject := range subjects() {
		if subject.Name != "" && !seen[subject] {
			seen[subject], list, wanted = true, append(list, subject), append(wanted, s.subjectKey(subject))
		}
	}
	rows, _ := db.Query(ctx, `SELECT w.i, b.at, b.topic, b.ends FROM unnest($1::uuid[]) WITH ORDINALITY AS w (key, i),
		LATERAL (SELECT * FROM bans WHERE key = w.key OFFSET 0) b`, wanted)
	var i, topic int64
	var ban engine.Ban
	bans = engine.Bans{}
	_, err = pgx.ForEachRow(rows, []any{&i, &ban.At, &topic, &ban.Ends}, func() error {
		ban.Topic = uint64(topic)
		bans[list[i-1]], ban = ban, engine.Ban{}
		return nil
	})
	return bans, mark, wrap("read erasures", err)
}

// WithBans calls load with the subjects' bans, and makes AwaitLoaders wait until it returns.
func (s *Store) WithBans(ctx context.Context, subjects func() []engine.Subject, load func(engine.Bans) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '60s', true), pg_advisory_xact_lock_shared($1)`, loadingLock); err != nil {
			return wrap("read erasures", err)
		}
		bans, _, err := s.bans(ctx, tx, subjects)
		if err != nil {
			return err
		}
		return load(bans)
	})
}

// AwaitLoaders returns once every audit loader has finished with bans that it read before now.
func (s *Store) AwaitLoaders(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, loadingLock)
	return wrap("wait for the audit loaders", err)
}
