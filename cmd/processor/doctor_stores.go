package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/replay"
	"weir/internal/store"
	"weir/internal/stream"
	"weir/migrations"
)

func examinePostgres(ctx context.Context, e *exam) {
	if !e.needs("postgres.connection", config.NeedPostgres, "postgres://USER:PASSWORD@HOST:5432/DATABASE") {
		return
	}
	var server store.Server
	db, err := store.Open(ctx, e.Postgres)
	if err == nil {
		defer db.Close()
	}
	if !e.run(ctx, "postgres.connection", func(ctx context.Context) (string, error) {
		if err == nil {
			server, err = db.Describe(ctx)
		}
		if err != nil {
			e.fail(err.Error(), postgresFix(err))
		}
		return "version " + server.Version, nil
	}) {
		e.skip("postgres", "the other checks, and those of the stored keys, need a connection")
		return
	}
	version := 0
	e.run(ctx, "postgres.schema", func(ctx context.Context) (string, error) {
		if version, err = db.Version(ctx); err != nil {
			return "", err
		}
		return e.schema(version, len(migrations.Postgres())), nil
	})
	e.run(ctx, "postgres.privileges", func(context.Context) (string, error) {
		if server.ReadOnly {
			e.fail("the connection is read-only", "point WEIR_POSTGRES_URL at the primary, or ALTER ROLE "+server.Role+" SET default_transaction_read_only = off")
		}
		if err == nil && version < len(migrations.Postgres()) && !server.MayCreate {
			e.fail("the role may not create Weir's tables", fmt.Sprintf("GRANT CREATE ON SCHEMA %s TO %s, or run `processor migrate` as the owner", server.Schema, server.Role))
		}
		if len(server.Denied) > 0 {
			to := " TO " + server.Role + ";"
			e.fail("the role lacks "+strings.Join(server.Denied, "; "), "GRANT "+strings.Join(server.Denied, to+" GRANT ")+to)
		}
		return "role " + server.Role + " has all that Weir uses", nil
	})
	e.run(ctx, "postgres.durability", func(context.Context) (string, error) {
		for _, name := range server.Unsafe {
			e.fail(name+" is off, so a crash can lose or corrupt sessions whose records are published", "ALTER SYSTEM SET "+name+" = on; SELECT pg_reload_conf();")
		}
		for _, table := range server.Unlogged {
			e.fail(table+" is unlogged, so a crash empties it", "ALTER TABLE "+table+" SET LOGGED;")
		}
		if server.Standbys > 0 && !server.Synchronous {
			e.warn("commits do not wait for a standby, so a failover loses sessions whose records are published",
				"set synchronous_standby_names and synchronous_commit = on, or run `processor recover` after each failover")
		}
		return "commits survive a crash", nil
	})
	if version > 0 && e.Key != "" {
		e.run(ctx, "keys.stored", func(ctx context.Context) (string, error) { return e.storedKeys(ctx, db) })
	}
}

func postgresFix(err error) string {
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case refusal != nil && strings.HasPrefix(refusal.Code, "28"):
		return "correct the user and password in WEIR_POSTGRES_URL, and allow this host in pg_hba.conf"
	case refusal != nil && refusal.Code == "3D000":
		return "create the database with CREATE DATABASE, or correct its name in WEIR_POSTGRES_URL"
	case refusal != nil && refusal.Code == "42501":
		return "GRANT CONNECT ON DATABASE to the user in WEIR_POSTGRES_URL"
	}
	return "start Postgres, or correct the host, port, sslmode and sslrootcert in WEIR_POSTGRES_URL"
}

func (e *exam) schema(version, latest int) string {
	switch {
	case version > latest:
		e.fail(fmt.Sprintf("the schema is at version %d, and this release knows only %d", version, latest), "run the release that migrated it, or a later one")
	case version < latest:
		e.warn(fmt.Sprintf("the schema is at version %d of %d; `processor run` updates it", version, latest), "processor migrate")
	}
	return fmt.Sprint("version ", version)
}

func (e *exam) storedKeys(ctx context.Context, db *store.Store) (string, error) {
	const sample = 3000
	c, err := db.Census(ctx, keys.NewRing(e.Key, e.FallbackKey), sample)
	all := c.Master + c.Fallback + c.Neither
	switch {
	case err != nil:
	case c.Neither > 0 && c.Neither == all:
		e.fail("no configured key opens this database", "set WEIR_KEY to the key that it was started with; after a rotation, or for an older backup, put the other in WEIR_FALLBACK_KEY")
	case c.Neither > 0:
		e.fail(fmt.Sprintf("%d of %d stored keys are under a key that is not configured: a rotation is unfinished", c.Neither, all),
			"set WEIR_KEY to the new key and WEIR_FALLBACK_KEY to the old on every instance, then run `processor rotate-key`")
	case c.Fallback > 0:
		e.warn(fmt.Sprintf("%d of %d stored keys are still under WEIR_FALLBACK_KEY: a rotation is unfinished", c.Fallback, all), "once every instance has this WEIR_KEY, run `processor rotate-key`")
	case e.FallbackKey != "" && e.FallbackKey != e.Key:
		e.warn("no stored key that was tried needs WEIR_FALLBACK_KEY", "if it is the old key, unset it and keep it with the older backups; if it is the new one, swap the two")
	}
	return fmt.Sprintf("WEIR_KEY opens all %d that were tried", all), err
}

// examineState looks for published records that Postgres has no rows for, as after a restore or a failover.
func examineState(ctx context.Context, e *exam) {
	if e.Missing(config.NeedKafka, config.NeedPostgres, config.NeedKey) != nil {
		return
	}
	admin, err := stream.NewAdmin(e.Kafka.Options)
	if err != nil {
		return
	}
	defer admin.Close()
	e.run(ctx, "postgres.state", func(ctx context.Context) (string, error) {
		const fix = "stop every instance, and run `processor recover` as in docs/runbook.md"
		db, err := peekStore(ctx, e.Config)
		if err == nil {
			defer db.Close()
		}
		var records []engine.Raw
		readErr := admin.Ping(ctx)
		if readErr == nil && (err == nil || errors.Is(err, store.ErrUnused)) {
			records, readErr = latest(ctx, admin, e.Kafka.Topics.Context)
		}
		if errors.Is(err, store.ErrUnused) && len(records) > 0 {
			e.fail("Postgres is empty, and "+e.Kafka.Topics.Context+" has records", "restore Postgres or correct WEIR_POSTGRES_URL, then "+fix)
			return "", nil
		} else if err != nil || readErr != nil { // the other checks say why
			e.skip(e.check, "it needs both servers set up, and the key")
			return "", nil
		}
		topic := replay.Topic{Store: db, Retention: e.Retention}
		verified, mismatches, err := topic.Verify(ctx, func(yield func([]engine.Raw, error) bool) { yield(records, nil) }, nil)
		behind := 0
		for id := range mismatches {
			revoked, failure := topic.Revoked(ctx, id)
			if err = cmp.Or(err, failure); err == nil && !revoked {
				behind++
			}
		}
		if behind > 0 {
			e.fail(fmt.Sprintf("%d sessions have published records that Postgres lacks, so their placeholders would be reused", behind), fix)
		}
		return fmt.Sprintf("it has the rows of %d recent records", verified), err
	})
}

func examineClickHouse(ctx context.Context, e *exam) {
	if !e.needs("clickhouse.connection", config.NeedClickHouse, "clickhouse://USER:PASSWORD@HOST:9000/DATABASE") {
		return
	}
	db, err := audit.Open(e.ClickHouse.Options)
	if err == nil {
		defer db.Close()
	}
	ask := func(ctx context.Context, query string) (answer []string, err error) {
		err = db.Query(ctx, query, func(_ []string, values []any) error {
			for _, value := range values {
				answer = append(answer, fmt.Sprint(value))
			}
			return nil
		})
		return answer, err
	}
	var user, database string
	if !e.run(ctx, "clickhouse.connection", func(ctx context.Context) (string, error) {
		var answer []string
		if err == nil {
			answer, err = ask(ctx, `SELECT version(), currentUser(), currentDatabase()`)
		}
		if err != nil {
			e.fail(err.Error(), clickHouseFix(err))
			return "", nil
		}
		user, database = "`"+answer[1]+"`", "`"+answer[2]+"`"
		return "version " + answer[0], nil
	}) {
		e.skip("clickhouse", "the other checks need a connection")
		return
	}
	version, newest := 0, len(migrations.ClickHouse())
	e.run(ctx, "clickhouse.schema", func(ctx context.Context) (string, error) {
		answer, err := ask(ctx, `SELECT max(version) FROM weir_migrations`)
		if err == nil {
			version, err = strconv.Atoi(answer[0])
		}
		if err != nil && clickHouseCode(err) != unknownTable {
			return "", err
		}
		return e.schema(version, newest), nil
	})
	e.run(ctx, "clickhouse.privileges", func(ctx context.Context) (string, error) {
		needed := []string{"SELECT", "INSERT", "ALTER DELETE"}
		if version < newest {
			needed = append(needed, "CREATE TABLE", "CREATE VIEW", "ALTER TABLE", "DROP VIEW")
		}
		var lacking []string
		for _, privilege := range needed {
			if granted, err := db.Granted(ctx, privilege+" ON "+database+".*"); err != nil {
				return "", err
			} else if !granted {
				lacking = append(lacking, privilege)
			}
		}
		if list := strings.Join(lacking, ", "); list != "" {
			e.fail("the user lacks "+list, fmt.Sprintf("GRANT %s ON %s.* TO %s; and see that its readonly setting is 0", list, database, user))
		}
		return "user " + user + " has all that Weir uses", nil
	})
}

// ClickHouse's error codes.
const unknownTable, unknownDatabase, unknownUser, wrongPassword, requiredPassword, authenticationFailed = 60, 81, 192, 193, 194, 516

func clickHouseCode(err error) int32 {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return exception.Code
	}
	return 0
}

func clickHouseFix(err error) string {
	switch clickHouseCode(err) {
	case unknownDatabase:
		return "create the database with CREATE DATABASE, or correct its name in WEIR_CLICKHOUSE_URL"
	case unknownUser, wrongPassword, requiredPassword, authenticationFailed:
		return "correct the user and password in WEIR_CLICKHOUSE_URL"
	}
	return "start ClickHouse, or correct WEIR_CLICKHOUSE_URL and clickhouse.tls; the native port is usually 9000, or 9440 with TLS"
}
