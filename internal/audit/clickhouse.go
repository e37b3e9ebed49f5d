package audit

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"weir/migrations"
)

// Options say where ClickHouse is.
type Options struct {
	URL string `yaml:"url"`
	// TLS, if set, takes the place of the URL's secure=true, which trusts only the system's authorities.
	TLS *tls.Config `yaml:"-"`
}

// A DB is ClickHouse. It connects when first used.
type DB struct {
	conn     driver.Conn
	migrated atomic.Bool
}

// Open checks the options.
func Open(options Options) (*DB, error) {
	config, err := clickhouse.ParseDSN(options.URL)
	if err != nil { // which may quote the password
		return nil, errors.New("clickhouse.url (WEIR_CLICKHOUSE_URL) is not like clickhouse://user:password@host:9000/database")
	}
	if options.TLS != nil {
		config.TLS = options.TLS
	}
	if config.DialTimeout == 0 {
		config.DialTimeout = 5 * time.Second
	}
	config.DialStrategy = redial
	conn, err := clickhouse.Open(config)
	return &DB{conn: conn}, err
}

// redial waits a little for a server that refuses connections, as one does while it restarts.
func redial(ctx context.Context, id int, config *clickhouse.Options, dial clickhouse.Dial) (clickhouse.DialResult, error) {
	const patience, pause = 4 * time.Second, 100 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		result, err := clickhouse.DefaultDialStrategy(ctx, id, config, dial)
		if !errors.Is(err, syscall.ECONNREFUSED) || ctx.Err() != nil || time.Since(start) > patience {
			return result, err
		}
	}
}

// Close closes the connections.
func (db *DB) Close() { _ = db.conn.Close() }

// Migrate brings the schema up to date. Instances may run it together, since every statement can be repeated.
func (db *DB) Migrate(ctx context.Context) error {
	var version uint32
	if db.conn.QueryRow(ctx, `SELECT max(version) FROM weir_migrations`).Scan(&version) != nil {
		if err := db.conn.Exec(ctx, `CREATE TABLE IF NOT EXISTS weir_migrations (version UInt32) ENGINE = ReplacingMergeTree ORDER BY version`); err != nil {
			return fmt.Errorf("migrate ClickHouse: %w", err)
		}
	}
	for scripts := migrations.ClickHouse(); int(version) < len(scripts); version++ {
		script := scripts[version] + fmt.Sprintf("INSERT INTO weir_migrations SELECT %d", version+1)
		for statement := range strings.SplitSeq(script, ";\n") {
			if err := db.conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("migrate ClickHouse to version %d: %w", version+1, err)
			}
		}
	}
	return nil
}

// Migrated reports whether Load has found the tables in place.
func (db *DB) Migrated() bool { return db.migrated.Load() }

// Query runs a statement that can change nothing, and gives each row to each.
func (db *DB) Query(ctx context.Context, sql string, each func(columns []string, values []any) error, args ...any) error {
	rows, err := db.conn.Query(clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"readonly": 1})), sql, args...)
	if err != nil {
		return fmt.Errorf("query ClickHouse: %w", err)
	}
	defer func() { _ = rows.Close() }()
	types := rows.ColumnTypes()
	for rows.Next() {
		values := make([]any, len(types))
		for i, column := range types {
			values[i] = reflect.New(column.ScanType()).Interface()
		}
		if err := rows.Scan(values...); err != nil {
			return fmt.Errorf("read a row: %w", err)
		}
		for i, pointer := range values {
			values[i] = reflect.ValueOf(pointer).Elem().Interface()
		}
		if err := each(rows.Columns(), values); err != nil {
			return err
		}
	}
	return rows.Err()
}
