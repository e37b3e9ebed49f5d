// Package stacktest gives tests real servers. A server that cannot start fails
// the test; nothing is skipped. A package that uses it needs:
//
//	func TestMain(m *testing.M) { stacktest.Main(m) }
package stacktest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5"

	"weir/internal/devstack"
)

var shared struct {
	once  sync.Once
	stack *devstack.Stack
	err   error
}

// Main runs the tests, closes the shared stack if one was started, and exits.
func Main(m *testing.M) {
	devstack.RunChild()
	code := m.Run()
	if shared.stack != nil {
		if err := closeStack(shared.stack); err != nil {
			fmt.Fprintln(os.Stderr, "shared stack:", err)
			code = max(code, 1)
		}
	}
	os.Exit(code)
}

// Shared returns the stack that the package's tests have in common, so they must
// not kill its servers and should name their topics and groups uniquely. Its
// broker is the one in WEIR_TEST_KAFKA_BROKERS when that is set.
func Shared(t testing.TB) *devstack.Stack {
	t.Helper()
	shared.once.Do(func() { shared.stack, shared.err = start(os.Getenv("WEIR_TEST_KAFKA_BROKERS")) })
	if shared.err != nil {
		t.Fatalf("start the shared stack: %v", shared.err)
	}
	return shared.stack
}

// Own returns a stack that lasts as long as the test and that it may break. The
// broker is always the embedded one, since no other can be killed.
func Own(t testing.TB) *devstack.Stack {
	t.Helper()
	stack, err := start("")
	if err != nil {
		t.Fatalf("start a stack: %v", err)
	}
	t.Cleanup(func() {
		if err := closeStack(stack); err != nil {
			t.Errorf("close the stack: %v", err)
		}
	})
	return stack
}

func start(brokers string) (*devstack.Stack, error) {
	return devstack.Start(context.Background(), devstack.Options{Progress: os.Stderr, Brokers: brokers, Ephemeral: true})
}

// closeStack also reports a server that died, which explains the failures before it.
func closeStack(stack *devstack.Stack) error {
	var died error
	select {
	case died = <-stack.Failed():
	default:
	}
	return errors.Join(died, stack.Close())
}

// Databases creates an empty database on each of the stack's servers. They go
// when the stack does.
func Databases(t testing.TB, stack *devstack.Stack) (postgresURL, clickhouseURL string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	name := "test_" + strings.ToLower(rand.Text())
	create := "CREATE DATABASE " + name
	if err := errors.Join(execPostgres(ctx, stack.PostgresURL, create), execClickHouse(ctx, stack.ClickHouseURL, create)); err != nil {
		t.Fatalf("create the test's databases: %v", err)
	}
	rename := func(raw string) string {
		u, err := url.Parse(raw)
		if err != nil {
			t.Fatal(err)
		}
		u.Path = "/" + name
		return u.String()
	}
	return rename(stack.PostgresURL), rename(stack.ClickHouseURL)
}

func execPostgres(ctx context.Context, url, statement string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func execClickHouse(ctx context.Context, url, statement string) error {
	options, err := clickhouse.ParseDSN(url)
	if err != nil {
		return err
	}
	conn, err := clickhouse.Open(options)
	if err != nil {
		return err
	}
	for conn.Ping(ctx) != nil && ctx.Err() == nil { // the stack may be starting it again
		time.Sleep(50 * time.Millisecond)
	}
	return errors.Join(conn.Exec(ctx, statement), conn.Close())
}
