package stacktest

import (
	"errors"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestEachCallGetsEmptyDatabases(t *testing.T) {
	for range 2 {
		postgres, clickhouse := Databases(t, Shared(t))
		err := errors.Join(
			execPostgres(t.Context(), postgres, "CREATE TABLE t (n int)"),
			execClickHouse(t.Context(), clickhouse, "CREATE TABLE t (n Int32) ENGINE = MergeTree ORDER BY n"))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestOwnSharesNoServer(t *testing.T) {
	own, shared := Own(t), Shared(t)
	if own.Brokers == shared.Brokers || own.PostgresURL == shared.PostgresURL || own.ClickHouseURL == shared.ClickHouseURL {
		t.Error("a private stack has a server of the shared one")
	}
}
