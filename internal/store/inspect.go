package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"weir/internal/keys"
	"weir/migrations"
)

// Version returns the schema's, which is zero in an empty database.
func (s *Store) Version(ctx context.Context) (version int, err error) {
	var exists bool
	if err = s.pool.QueryRow(ctx, `SELECT to_regclass('weir_migrations') IS NOT NULL`).Scan(&exists); exists {
		err = s.pool.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM weir_migrations`).Scan(&version)
	}
	return version, wrap("read the Postgres schema's version", err)
}

// ErrUnused reports a database that no instance has started on.
var ErrUnused = errors.New("no instance has started on this Postgres database")

// Peek is Open and Unlock for a command that must change nothing: it creates neither tables nor a hash key.
func Peek(ctx context.Context, o Options, ring *keys.Ring) (*Store, error) {
	s, err := Open(ctx, o)
	if err != nil {
		return nil, err
	} else if err := s.peek(ctx, ring); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) peek(ctx context.Context, ring *keys.Ring) error {
	switch version, err := s.Version(ctx); {
	case err != nil:
		return err
	case version == 0:
		return ErrUnused
	case version > len(migrations.Postgres()):
		return ErrNewerSchema
	case version < len(migrations.Postgres()):
		return fmt.Errorf("the Postgres schema is at version %d: run `processor migrate`", version)
	}
	secret, err := s.hashKey(ctx, ring)
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrUnused
	} else if err == nil {
		s.ring, s.Hasher = ring, keys.NewHasher(secret)
	}
	return err
}

// A Census counts stored keys by the master key that opens them.
type Census struct{ Master, Fallback, Neither int }

// Census tries the hash key, and the keys of up to sample sessions: the newest, and those that Rotate takes first and last.
func (s *Store) Census(ctx context.Context, ring *keys.Ring, sample int) (c Census, err error) {
	rows, _ := s.pool.Query(ctx, `SELECT $2::bytea, wrapped FROM keyring WHERE name = 'hash'
		UNION (SELECT uuid_send(key), wrapped_key FROM session_heads ORDER BY key LIMIT $1)
		UNION (SELECT uuid_send(key), wrapped_key FROM session_heads ORDER BY key DESC LIMIT $1)
		UNION (SELECT uuid_send(key), wrapped_key FROM session_heads ORDER BY created_at DESC LIMIT $1)`, sample/3, hashKeyLabel)
	var label, wrapped []byte
	_, err = pgx.ForEachRow(rows, []any{&label, &wrapped}, func() error {
		switch _, current, err := ring.Unwrap(wrapped, label); {
		case err != nil:
			c.Neither++
		case current:
			c.Master++
		default:
			c.Fallback++
		}
		return nil
	})
	return c, wrap("read the keys", err)
}

// A Server is what Weir depends on in Postgres's setup.
type Server struct {
	Version, Role, Schema string
	// ReadOnly is also true of a standby.
	ReadOnly, MayCreate bool
	// Unsafe names the settings that are off and let a crash lose commits.
	Unsafe []string
	// Standbys stream from it, and Synchronous says that a commit waits for some.
	Standbys    int
	Synchronous bool
	// Denied are the privileges that the role lacks, each as GRANT takes it.
	Denied []string
	// Unlogged are the tables that a crash would empty.
	Unlogged []string
}

// needs are the privileges that the service and its commands use.
var needs = map[string][]string{
	"weir_migrations": {"SELECT"}, "sessions": {"SELECT"}, "constraints": {"SELECT"},
	"keyring": {"SELECT", "INSERT", "UPDATE"}, "knowledge": {"SELECT", "INSERT", "UPDATE"}, "bans": {"SELECT", "INSERT", "UPDATE"},
	"session_log": {"SELECT", "INSERT", "DELETE"}, "constraint_log": {"SELECT", "INSERT", "DELETE"},
	"session_heads": {"SELECT", "INSERT", "UPDATE", "DELETE"}, "duties": {"SELECT", "INSERT", "UPDATE", "DELETE"}, "usage": {"SELECT", "INSERT", "UPDATE", "DELETE"},
}

// Describe reads the server's setup.
func (s *Store) Describe(ctx context.Context) (Server, error) {
	var tables, privileges []string
	for table, list := range needs {
		for _, privilege := range list {
			tables, privileges = append(tables, table), append(privileges, privilege)
		}
	}
	rows, _ := s.pool.Query(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1), quote_ident(current_user), quote_ident(coalesce(current_schema(), 'public')),
		current_setting('transaction_read_only')::bool, coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
		ARRAY(SELECT name FROM pg_settings WHERE name IN ('fsync', 'full_page_writes') AND setting = 'off' ORDER BY 1),
		(SELECT count(*) FROM pg_stat_replication), current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local',
		ARRAY(SELECT string_agg(p, ', ' ORDER BY p) || ' ON ' || t FROM unnest($1::text[], $2::text[]) AS n (t, p) WHERE NOT has_table_privilege(to_regclass(t), p) GROUP BY t ORDER BY t),
		ARRAY(SELECT relname::text FROM pg_class WHERE relpersistence = 'u' AND oid IN (SELECT to_regclass(unnest($1::text[]))) ORDER BY 1)`, tables, privileges)
	server, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Server])
	return server, wrap("query Postgres", err)
}
