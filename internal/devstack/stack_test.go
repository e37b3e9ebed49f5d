package devstack

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// ownerDirVar turns the test binary into a process that owns a stack, for tests to kill.
const ownerDirVar = "DEVSTACK_TEST_OWNER_DIR"

var allServers = []Server{Broker, Postgres, ClickHouse}

func TestMain(m *testing.M) {
	RunChild()
	if dir := os.Getenv(ownerDirVar); dir != "" {
		if err := own(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func own(dir string) error {
	ctx, cancel := WithLauncher(context.Background())
	defer cancel()
	s, err := Start(ctx, Options{Dir: dir, Ephemeral: true})
	if err != nil {
		return err
	}
	if err := s.WriteEnv(); err != nil {
		return err
	}
	fmt.Println("ready")
	select {
	case <-ctx.Done():
	case <-time.After(2 * time.Minute): // the test itself has died
	}
	return s.Close()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// privateDir lies below a directory that no other user can enter, like root's home.
func privateDir(t *testing.T) string {
	parent := t.TempDir()
	check(t, os.Chmod(parent, 0o700))
	return filepath.Join(parent, "my stack")
}

func startIn(t *testing.T, dir string) *Stack {
	t.Helper()
	s, err := Start(t.Context(), Options{Dir: dir, Ephemeral: true})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// startOwner runs a stack in another process, and returns how to reach it and how to SIGKILL cmd.
func startOwner(t *testing.T, dir string, cmd *exec.Cmd) (*Stack, func()) {
	t.Helper()
	cmd.Env, cmd.Stderr = append(os.Environ(), ownerDirVar+"="+dir), os.Stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	kill := func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	env, err := ReadEnv(dir)
	check(t, err)
	return &Stack{
		Brokers: env["WEIR_KAFKA_BROKERS"], PostgresURL: env["WEIR_POSTGRES_URL"], ClickHouseURL: env["WEIR_CLICKHOUSE_URL"],
		Key: env["WEIR_KEY"], APIToken: env["WEIR_API_TOKEN"], HTTPAddr: env["WEIR_HTTP_ADDR"],
	}, kill
}

func openClickHouse(t *testing.T, s *Stack) clickhouse.Conn {
	options, err := clickhouse.ParseDSN(s.ClickHouseURL)
	check(t, err)
	conn, err := clickhouse.Open(options)
	check(t, err)
	return conn
}

// produce writes value in a transaction, which it commits or leaves open.
func produce(t *testing.T, s *Stack, value string, commit bool) {
	t.Helper()
	ctx := bounded(t)
	client, err := kgo.NewClient(kgo.SeedBrokers(s.Brokers), kgo.TransactionalID("writer"), kgo.DefaultProduceTopic("t"))
	check(t, err)
	defer client.Close()
	_, err = kadm.NewClient(client).CreateTopics(ctx, 1, 1, nil, "t")
	check(t, err)
	check(t, client.BeginTransaction())
	check(t, client.ProduceSync(ctx, kgo.StringRecord(value)).FirstErr())
	if commit {
		check(t, client.EndTransaction(ctx, kgo.TryCommit))
	}
}

// write has every server acknowledge value.
func write(t *testing.T, s *Stack, value string) {
	t.Helper()
	ctx := bounded(t)
	produce(t, s, value, true)
	pg, err := pgx.Connect(ctx, s.PostgresURL)
	check(t, err)
	_, err = pg.Exec(ctx, "CREATE TABLE IF NOT EXISTS t (v text); INSERT INTO t VALUES ('"+value+"')")
	check(t, err)
	check(t, pg.Close(ctx))
	ch := openClickHouse(t, s)
	check(t, ch.Exec(ctx, "CREATE TABLE IF NOT EXISTS t (v String) ENGINE = MergeTree ORDER BY v"))
	check(t, ch.Exec(ctx, "INSERT INTO t VALUES (?)", value))
	check(t, ch.Close())
}

// wantValues checks that every server holds exactly want, which is sorted.
func wantValues(t *testing.T, s *Stack, want ...string) {
	t.Helper()
	ctx := bounded(t)
	var inPostgres, inClickHouse, inBroker []string
	pg, err := pgx.Connect(ctx, s.PostgresURL)
	check(t, err)
	check(t, pg.QueryRow(ctx, "SELECT array_agg(v ORDER BY v) FROM t").Scan(&inPostgres))
	check(t, pg.Close(ctx))
	ch := openClickHouse(t, s)
	check(t, ch.QueryRow(ctx, "SELECT arraySort(groupArray(v)) FROM t").Scan(&inClickHouse))
	check(t, ch.Close())
	client, err := kgo.NewClient(kgo.SeedBrokers(s.Brokers), kgo.ConsumeTopics("t"), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	check(t, err)
	defer client.Close()
	for len(inBroker) < len(want) && ctx.Err() == nil {
		client.PollFetches(ctx).EachRecord(func(r *kgo.Record) { inBroker = append(inBroker, string(r.Value)) })
	}
	for server, got := range map[Server][]string{Broker: inBroker, Postgres: inPostgres, ClickHouse: inClickHouse} {
		if !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", server, got, want)
		}
	}
}

func TestRestartKeepsDataSecretsAndPorts(t *testing.T) {
	dir := privateDir(t)
	first := startIn(t, dir)
	if key, err := base64.StdEncoding.DecodeString(first.Key); err != nil || len(key) != 32 {
		t.Errorf("the key has %d bytes (%v), want 32", len(key), err)
	}
	write(t, first, "a")
	check(t, first.Close())
	second := startIn(t, dir)
	if !slices.Equal(first.Env(), second.Env()) {
		t.Errorf("the variables changed from %q to %q", first.Env(), second.Env())
	}
	wantValues(t, second, "a")
}

func TestDirectoryHasOneOwnerAndPrivateSecrets(t *testing.T) {
	dir := privateDir(t)
	check(t, os.Mkdir(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, envFile), []byte("WEIR_KEY=stale\n"), 0o600))
	_, err := ReadEnv(dir)
	wantError(t, err, "no local stack is running")

	s := startIn(t, dir)
	_, err = ReadEnv(dir)
	wantError(t, err, "not ready yet")
	check(t, s.WriteEnv())
	_, err = Start(t.Context(), Options{Dir: dir, Ephemeral: true})
	wantError(t, err, "already using")
	if env, err := ReadEnv(dir); err != nil || env["WEIR_KEY"] != s.Key {
		t.Errorf("ReadEnv gave %v, %v", env, err)
	}
	for _, name := range []string{envFile, secretsFile} {
		info, err := os.Stat(filepath.Join(dir, name))
		check(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}

	guess, err := url.Parse(s.PostgresURL)
	check(t, err)
	guess.User = url.UserPassword(postgresRole, "wrong")
	_, err = pgx.Connect(bounded(t), guess.String())
	wantError(t, err, "password authentication failed")

	check(t, s.Close())
	if exists(filepath.Join(dir, envFile)) {
		t.Error("the env file outlived the stack")
	}
	check(t, os.Remove(filepath.Join(dir, secretsFile)))
	_, err = Start(t.Context(), Options{Dir: dir, Ephemeral: true})
	wantError(t, err, "is missing")
}

func TestKilledServersComeBackWithTheirData(t *testing.T) {
	s := startIn(t, privateDir(t))
	write(t, s, "a")
	for _, server := range allServers {
		check(t, s.Kill(server))
		if !portFree(s.slots[server].port) {
			t.Errorf("%s still listens", server)
		}
		check(t, s.Restart(bounded(t), server))
	}
	write(t, s, "b")
	wantValues(t, s, "a", "b")
	select {
	case err := <-s.Failed():
		t.Errorf("a requested kill was reported: %v", err)
	default:
	}

	running := func() instance {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.slots[ClickHouse].running
	}
	crashed := running()
	check(t, crashed.(*process).cmd.Process.Kill())
	for ctx := bounded(t); running() == crashed; {
		check(t, pause(ctx))
	}
	wantValues(t, s, "a", "b")

	s.revived.Store(maxRevivals)
	for _, server := range []Server{Postgres, ClickHouse} {
		check(t, s.slots[server].running.(*process).cmd.Process.Signal(syscall.SIGTERM))
		select {
		case err := <-s.Failed():
			wantError(t, err, server.String())
		case <-bounded(t).Done():
			t.Fatalf("the death of %s was not reported", server)
		}
	}
}

// The open transactions guard kfake's recovery: unrepaired, each hides the next
// commit, and a later crash makes it count as committed.
func TestSIGKILLLeavesNoProcessAndLosesNothing(t *testing.T) {
	dir := privateDir(t)
	values := []string{"a", "b", "c"}
	for i, value := range values {
		s, kill := startOwner(t, dir, exec.Command(os.Args[0]))
		write(t, s, value)
		wantValues(t, s, values[:i+1]...)
		produce(t, s, "never committed", false)
		kill()
		_, err := ReadEnv(dir)
		wantError(t, err, "no local stack is running")
	}
	for _, server := range allServers {
		check(t, awaitExit(t.Context(), dir, server))
	}
	wantValues(t, startIn(t, dir), values...)
}

func TestStackEndsWithTheGoCommand(t *testing.T) {
	dir, launcher := privateDir(t), filepath.Join(t.TempDir(), "go")
	check(t, os.Symlink("/bin/sh", launcher))
	_, kill := startOwner(t, dir, exec.Command(launcher, "-c", `"$0"; exit`, os.Args[0]))
	kill()
	lock, err := acquire(bounded(t), filepath.Join(dir, lockFile))
	check(t, err)
	check(t, lock.Close())
}

func TestCancelledStartLeavesAUsableDirectory(t *testing.T) {
	dir := privateDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for !exists(filepath.Join(dir, Postgres.String(), clusterDir+".new")) && pause(ctx) == nil {
			continue
		}
		cancel()
	}()
	if s, err := Start(ctx, Options{Dir: dir, Ephemeral: true}); err == nil {
		check(t, s.Close())
	}
	for _, server := range allServers {
		if live, err := held(serverLock(dir, server)); live || err != nil {
			t.Errorf("%s is still running (%v)", server, err)
		}
	}
	write(t, startIn(t, dir), "a")
}

func TestDownloadedPostgresAndExternalBroker(t *testing.T) {
	external := startIn(t, privateDir(t))
	patterns := installedPatterns
	installedPatterns = nil
	t.Cleanup(func() { installedPatterns = patterns })
	t.Setenv("PATH", t.TempDir())

	dir := privateDir(t)
	s, err := Start(t.Context(), Options{Dir: dir, Ephemeral: true, Brokers: external.Brokers})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	write(t, s, "a")
	wantValues(t, s, "a")
	version, err := os.ReadFile(filepath.Join(dir, Postgres.String(), clusterDir, "PG_VERSION"))
	if err != nil || strings.TrimSpace(string(version)) != zonkyMajor {
		t.Errorf("the cluster's version is %q (%v)", version, err)
	}
	wantError(t, s.Kill(Broker), "does not run it")
	_, err = postgresBinaries(t.Context(), "15", &progress{})
	wantError(t, err, "written by Postgres 15")
}
