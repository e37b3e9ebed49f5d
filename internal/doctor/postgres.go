package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"weir/internal/config"
	"weir/internal/keys"
	"weir/internal/store"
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
