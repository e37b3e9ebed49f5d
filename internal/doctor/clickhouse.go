package doctor

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/migrations"
)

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
