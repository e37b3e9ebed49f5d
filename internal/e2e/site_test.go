package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/audit"
	"weir/internal/devstack"
	"weir/internal/devstack/stacktest"
)

const partitions = 4

// A site is one test's installation of Weir: its own topics, group and databases.
type site struct {
	shell
	stack                      *devstack.Stack
	group                      string
	events, context, audit     string // topics
	postgresURL, clickhouseURL string

	dial  []kgo.Opt
	kafka *kgo.Client
	admin *kadm.Client
}

// newSite returns a site on the shared servers, for a test that runs in parallel with the others.
func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	return siteOn(t, stacktest.Shared(t))
}

// newFragileSite returns a site whose servers the test may kill.
func newFragileSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	return siteOn(t, stacktest.Own(t))
}

func siteOn(t *testing.T, stack *devstack.Stack) *site {
	t.Helper()
	name := "e2e-" + strings.ToLower(rand.Text()[:12])
	s := &site{shell: newShell(t), stack: stack, group: name, events: name + ".events", context: name + ".context", audit: name + ".audit"}
	s.postgresURL, s.clickhouseURL = stacktest.Databases(t, stack)
	s.set("WEIR_POSTGRES_URL="+s.postgresURL, "WEIR_CLICKHOUSE_URL="+s.clickhouseURL, "WEIR_KEY="+stack.Key, "WEIR_API_TOKEN="+stack.APIToken,
		"WEIR_KAFKA_GROUP="+s.group, fmt.Sprint("WEIR_KAFKA_PARTITIONS=", partitions), "WEIR_LOG_LEVEL=debug",
		"WEIR_KAFKA_TOPICS_EVENTS="+s.events, "WEIR_KAFKA_TOPICS_CONTEXT="+s.context, "WEIR_KAFKA_TOPICS_AUDIT="+s.audit)
	s.useKafka(stack.Brokers)
	return s
}

func (s *site) set(env ...string) { s.shell = s.with(env...) }

func (s *site) configure(yaml string) {
	s.t.Helper()
	s.set("WEIR_CONFIG=" + writeFile(s.t, s.t.TempDir(), "weir.yaml", yaml))
}

// ctx bounds one request to a server.
func (s *site) ctx() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	return ctx
}

func (s *site) connectPostgres() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.ctx(), s.postgresURL)
	check(s.t, err)
	return conn
}

// postgres returns a query's one column, which is text, a row to a line.
func (s *site) postgres(query string) string {
	s.t.Helper()
	conn := s.connectPostgres()
	defer func() { _ = conn.Close(s.ctx()) }()
	rows, _ := conn.Query(s.ctx(), query)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(s.t, err)
	return strings.Join(lines, "\n")
}

// clickhouse returns a query's rows, one to a line with spaces between the values, or else its error.
func (s *site) clickhouse(query string) (string, error) {
	db, err := audit.Open(audit.Options{URL: s.clickhouseURL})
	if err != nil {
		return "", err
	}
	defer db.Close()
	var lines strings.Builder
	err = db.Query(s.ctx(), query, func(_ []string, values []any) error {
		_, err := fmt.Fprintln(&lines, values...)
		return err
	})
	return strings.TrimSuffix(lines.String(), "\n"), err
}

// awaitAudit waits for a query to give an answer, since audit rows and their tables come later than records.
func (s *site) awaitAudit(query string, want any) {
	s.t.Helper()
	var got string
	var err error
	defer func() {
		if got != fmt.Sprint(want) {
			s.t.Logf("the last answer was %q, with error %v", got, err)
		}
	}()
	eventually(s.t, fmt.Sprintf("%q to give %q", query, fmt.Sprint(want)), func() bool {
		got, err = s.clickhouse(query)
		return err == nil && got == fmt.Sprint(want)
	})
}

// expectCounts checks how many events Postgres has applied and how many inputs ClickHouse has counted.
func (s *site) expectCounts(applied, inputs int) {
	s.t.Helper()
	s.settle()
	equal(s.t, "events in Postgres", s.postgres(`SELECT coalesce(sum(events), 0)::text FROM sessions`), fmt.Sprint(applied))
	s.awaitAudit(`SELECT count(), uniqExact(partition, offset) FROM audit_events`, fmt.Sprint(inputs, inputs))
}

// stallWrites stops every instance in the middle of its next batch, until release is called.
func (s *site) stallWrites() (release func()) {
	s.t.Helper()
	conn := s.connectPostgres()
	_, err := conn.Exec(s.ctx(), `BEGIN; LOCK session_log IN SHARE MODE`)
	release = func() { _ = conn.Close(context.Background()) }
	s.t.Cleanup(release)
	check(s.t, err)
	return release
}

func (s *site) awaitStalled(id string) {
	s.t.Helper()
	query := `SELECT application_name FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND application_name = '` + id + `'`
	eventually(s.t, id+" to be in the middle of a batch", func() bool { return s.postgres(query) != "" })
}
