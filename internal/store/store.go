// Package store keeps sessions in Postgres: an append-only log for each, sealed under a key of its own.
//
// Only the tenant, session and user IDs, counts, times and the sanitized constraints can be read without the key.
package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"weir/internal/keys"
	"weir/migrations"
)

// Options say where Postgres is. TLS is set in the URL, as libpq does.
type Options struct {
	URL string `yaml:"url"`
}

// A Store is safe for concurrent use.
type Store struct {
	pool *pgxpool.Pool
	ring *keys.Ring
	// Hasher is set by Unlock.
	Hasher *keys.Hasher
	// Retention is how long a session outlives its last event.
	Retention time.Duration
}

// Open prepares a pool. It connects when first used.
func Open(ctx context.Context, options Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(options.URL)
	if mistake, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		mistake.ConnString = "..." // pgx hides only some spellings of a password
	}
	if err != nil {
		return nil, fmt.Errorf("postgres.url (WEIR_POSTGRES_URL): %w", err)
	}
	// A record must never be visible before its row is durable, whatever the server's default is.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
			SET idle_in_transaction_session_timeout = '10s'; SET jit = off`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &Store{pool: pool}, err
}

// Close closes the pool.
func (s *Store) Close() { s.pool.Close() }

// Ping reports whether Postgres answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// ErrNewerSchema reports a database that a later release has migrated.
var ErrNewerSchema = errors.New("the Postgres schema is from a newer release of Weir")

// Migrate brings the schema up to date. Instances that start together take turns.
func (s *Store) Migrate(ctx context.Context) error {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		const lock = 0x77656972 // "weir"
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, lock); err != nil {
			return err
		}
		var exists bool // asked first, so that a role without CREATE can start on a migrated database
		if err := tx.QueryRow(ctx, `SELECT to_regclass('weir_migrations') IS NOT NULL`).Scan(&exists); err != nil {
			return err
		}
		if !exists {
			if _, err := tx.Exec(ctx, `CREATE TABLE weir_migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`); err != nil {
				return err
			}
		}
		var version int
		if err := tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM weir_migrations`).Scan(&version); err != nil {
			return err
		}
		scripts := migrations.Postgres()
		if version > len(scripts) {
			return ErrNewerSchema
		}
		for ; version < len(scripts); version++ {
			if _, err := tx.Exec(ctx, scripts[version]+fmt.Sprintf(";INSERT INTO weir_migrations (version) VALUES (%d)", version+1)); err != nil {
				return fmt.Errorf("version %d: %w", version+1, err)
			}
		}
		return nil
	})
	return wrap("migrate Postgres", err)
}

// Permanent reports whether an error will not pass by waiting: a wrong key, password, database or privilege.
func Permanent(err error) bool {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		class := refusal.Code[:2]
		return class == "28" || class == "3D" || class == "42"
	}
	return errors.Is(err, keys.ErrWrongKey) || errors.Is(err, ErrNewerSchema)
}

func wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}
