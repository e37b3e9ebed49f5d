package audit

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"reflect"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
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
	prices   priceLists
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
	if config.DialStrategy = redial; config.Protocol == clickhouse.Native {
		config.DialContext = dialer(config)
	}
	conn, err := clickhouse.Open(config)
	return &DB{conn: conn}, err
}

// dialer bounds every write. The driver's Flush ignores its context, and would wait for ever on a stalled server.
func dialer(config *clickhouse.Options) func(context.Context, string) (net.Conn, error) {
	return func(ctx context.Context, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: config.DialTimeout}).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		if conn = (impatientConn{conn.(*net.TCPConn)}); config.TLS == nil {
			return conn, nil
		}
		secure := config.TLS.Clone()
		if secure.ServerName == "" {
			secure.ServerName, _, _ = net.SplitHostPort(address)
		}
		return tls.Client(conn, secure), nil
	}
}

type impatientConn struct{ *net.TCPConn }

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}

const writeTimeout = 20 * time.Second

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

// Query runs a statement that can change nothing, and gives each row to each.
func (db *DB) Query(ctx context.Context, sql string, each func(columns []string, values []any) error, args ...any) error {
	return db.QueryHeaded(ctx, sql, func([]string) {}, each, args...)
}

// QueryHeaded is Query, and first gives head the columns' names, even if there are no rows.
func (db *DB) QueryHeaded(ctx context.Context, sql string, head func(columns []string), each func(columns []string, values []any) error, args ...any) error {
	return db.query(ctx, clickhouse.Settings{"readonly": 1}, sql, head, each, args...)
}

func (db *DB) query(ctx context.Context, settings clickhouse.Settings, sql string, head func([]string), each func([]string, []any) error, args ...any) error {
	rows, err := db.conn.Query(clickhouse.Context(ctx, clickhouse.WithSettings(settings)), sql, args...)
	if err != nil {
		return fmt.Errorf("query ClickHouse: %w", err)
	}
	defer func() { _ = rows.Close() }()
	head(rows.Columns())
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

// withSettings is for the statements that write, or that name the erased.
func withSettings(ctx context.Context) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithSettings(writeSettings))
}

var writeSettings = clickhouse.Settings{
	"max_partitions_per_insert_block": 0, // a backlog may be stamped over many years
	"log_queries":                     0, // keeps the IDs of the erased out of the server's query log
	// When a statement returns, its rows are on most replicas, and a deletion is done on all.
	"async_insert": 0, "insert_quorum": "auto", "mutations_sync": 2,
	// Merges and FINAL fold repeated rows anyway, and looking for them within an insert is most of its cost.
	"optimize_on_insert": 0,
}
