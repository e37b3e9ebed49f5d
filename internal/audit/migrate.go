package audit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"weir/migrations"
)

// Migrate brings the schema up to date. Instances may run it together, since every statement can be repeated.
func (db *DB) Migrate(ctx context.Context) error {
	var version uint32
	fresh := db.conn.QueryRow(ctx, `SELECT max(version) FROM weir_migrations`).Scan(&version) != nil
	scripts := migrations.ClickHouse()
	if int(version) >= len(scripts) {
		return nil
	}
	replicated, err := db.inReplicatedDatabase(ctx)
	if err != nil {
		return fmt.Errorf("migrate ClickHouse: %w", err)
	}
	if fresh {
		scripts[0] = "CREATE TABLE IF NOT EXISTS weir_migrations (version UInt32) ENGINE = ReplacingMergeTree ORDER BY version;\n" + scripts[0]
	}
	for ; int(version) < len(scripts); version++ {
		for _, statement := range statements(scripts[version]+fmt.Sprintf("INSERT INTO weir_migrations SELECT %d", version+1), replicated) {
			if err := db.conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("migrate ClickHouse to version %d: %w", version+1, err)
			}
		}
	}
	return nil
}

// Migrated reports whether Load has found the tables in place.
func (db *DB) Migrated() bool { return db.migrated.Load() }

var tableEngine = regexp.MustCompile(`ENGINE = (\w*MergeTree)`)

// statements splits a script. A Replicated database copies every statement to its replicas, but rows only for the
// tables that have a Replicated engine too.
func statements(script string, replicated bool) []string {
	if replicated {
		script = tableEngine.ReplaceAllString(script, "ENGINE = Replicated$1")
	}
	return strings.Split(script, ";\n")
}

func (db *DB) inReplicatedDatabase(ctx context.Context) (bool, error) {
	var engine string
	if err := db.conn.QueryRow(ctx, `SELECT engine FROM system.databases WHERE name = currentDatabase()`).Scan(&engine); err != nil || engine != "Replicated" {
		return false, err
	}
	var shards uint64
	if err := db.conn.QueryRow(ctx, `SELECT uniqExact(shard_num) FROM system.clusters WHERE cluster = currentDatabase()`).Scan(&shards); err != nil {
		return false, err
	} else if shards > 1 {
		return false, errors.New("the database has several shards, and a question or an erasure would see only one: give all its replicas one shard name")
	}
	return true, nil
}
