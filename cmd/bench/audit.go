//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"weir/internal/audit"
	"weir/internal/devstack"
	"weir/internal/devstack/rig"
)

var (
	//go:embed audit_rows.sql
	eventRowsSQL string
	//go:embed audit_restores.sql
	restoreRowsSQL string
)

type auditCommand struct {
	Rows       int    `default:"10000000" help:"Events in the trail."`
	Runs       int    `default:"5" help:"Runs of each question, of which the median is printed."`
	ClickHouse string `name:"clickhouse" placeholder:"URL" help:"Use this database, and fill it if it is empty, instead of a temporary chDB."`
}

func (c auditCommand) Run(ctx context.Context) (err error) {
	if c.Rows < 100_000 || c.Runs < 1 {
		return errors.New("use at least 100,000 rows and one run")
	}
	if c.ClickHouse == "" {
		stack, err := devstack.Start(ctx, devstack.Options{Progress: os.Stderr, Ephemeral: true})
		if err != nil {
			return err
		}
		defer func() { _ = stack.Close() }()
		c.ClickHouse = stack.ClickHouseURL
	}
	options, err := clickhouse.ParseDSN(c.ClickHouse)
	if err != nil {
		return err
	}
	options.ReadTimeout = time.Hour
	conn, err := clickhouse.Open(options)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	separator := "?"
	if strings.Contains(c.ClickHouse, "?") {
		separator = "&"
	}
	// The cache of which granules matched would answer the later runs.
	trail, err := audit.Open(audit.Options{URL: c.ClickHouse + separator + "use_query_condition_cache=0"})
	if err != nil {
		return err
	}
	defer trail.Close()
	if err := trail.Migrate(ctx); err != nil {
		return err
	}
	if err := c.fill(ctx, conn); err != nil {
		return fmt.Errorf("fill the trail: %w", err)
	}
	if err := describeTrail(ctx, conn); err != nil {
		return err
	}
	return c.timeQuestions(ctx, conn, trail)
}

// fill leaves the trail as a busy one is: large old parts, ever smaller new ones, and 1% of the rows loaded twice.
func (c auditCommand) fill(ctx context.Context, conn driver.Conn) error {
	var stored uint64
	if err := conn.QueryRow(ctx, `SELECT count() FROM audit_event_rows`).Scan(&stored); err != nil || stored > 0 {
		return err
	}
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"optimize_on_insert": 0}))
	end := time.Now().UnixMilli()
	insert := func(sql string, from, count int) error {
		return conn.Exec(ctx, sql, clickhouse.Named("total", c.Rows), clickhouse.Named("end", end), clickhouse.Named("from", from), clickhouse.Named("count", count))
	}
	rig.Progress("making %d rows", c.Rows)
	merged := c.Rows * 9 / 10
	err := errors.Join(conn.Exec(ctx, `SYSTEM STOP MERGES audit_event_rows`), insert(eventRowsSQL, 0, merged), insert(restoreRowsSQL, 0, c.Rows/10),
		conn.Exec(ctx, `SYSTEM START MERGES audit_event_rows`), conn.Exec(ctx, `OPTIMIZE TABLE audit_event_rows FINAL`), conn.Exec(ctx, `SYSTEM STOP MERGES audit_event_rows`))
	for from := merged; from < c.Rows && err == nil; {
		count := min(max((c.Rows-from)/2, 1000), c.Rows-from)
		err, from = insert(eventRowsSQL, from, count), from+count
	}
	return errors.Join(err, insert(eventRowsSQL, c.Rows/2, c.Rows/200), insert(eventRowsSQL, c.Rows-c.Rows/200, c.Rows/200))
}

func describeTrail(ctx context.Context, conn driver.Conn) error {
	var version string
	var stored, parts, size, events, sessions, users, tenants uint64
	err := errors.Join(
		conn.QueryRow(ctx, `SELECT version(), sum(rows), count(), sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase() AND table = 'audit_event_rows'`).
			Scan(&version, &stored, &parts, &size),
		conn.QueryRow(ctx, `SELECT count(), uniq(session_id), uniq(user_id), uniq(tenant) FROM audit_events`).Scan(&events, &sessions, &users, &tenants))
	if err == nil {
		fmt.Printf("ClickHouse %s: %d events of about %d sessions, %d users and %d tenants.\n%d rows in %d parts, %.1f bytes a row on disk.\n\n",
			version, events, sessions, users, tenants, stored, parts, float64(size)/float64(stored))
	}
	return err
}

func (c auditCommand) timeQuestions(ctx context.Context, conn driver.Conn, trail *audit.DB) error {
	var sessionID, user, rare, common string
	err := errors.Join(
		conn.QueryRow(ctx, `SELECT session_id, user_id, lower(hex(input_hmac)) FROM audit_event_rows WHERE offset = (SELECT intDiv(max(offset), 2) + 1 FROM audit_event_rows)`).
			Scan(&sessionID, &user, &rare),
		conn.QueryRow(ctx, `SELECT lower(hex(sipHash128(toUInt64(1))))`).Scan(&common))
	if err != nil {
		return err
	}
	type variant struct {
		label  string
		params audit.Params
	}
	variants := map[string][]variant{
		"session": {{"", audit.Params{"session": sessionID}}},
		"hash":    {{" of a rare text", audit.Params{"hash": rare}}, {" of a common text", audit.Params{"hash": common}}},
		"search":  {{}, {" by user", audit.Params{"user": user}}, {" by a rule that never fired", audit.Params{"rule": "none"}}},
		"traffic": {{" by the hour", audit.Params{"step": "1h"}}},
	}
	fmt.Println("| Question | Rows | Default (ms) | Last day (ms) | All 30 days (ms) | Server CPU for that (ms) |\n|---|--:|--:|--:|--:|--:|")
	for _, q := range audit.Questions {
		if variants[q.Name] == nil {
			variants[q.Name] = []variant{{}}
		}
		for _, v := range variants[q.Name] {
			var t timing
			cells := ""
			for _, span := range []audit.Params{{}, {"since": "1d"}, {"since": "31d"}} {
				maps.Copy(span, v.params)
				if t, err = c.timeQuestion(ctx, conn, trail, q.Name, span); err != nil {
					return fmt.Errorf("%s: %w", q.Name, err)
				}
				cells += fmt.Sprintf(" %d |", t.median.Milliseconds())
			}
			fmt.Printf("| `%s`%s | %d |%s %d |\n", q.Name, v.label, t.rows, cells, t.cpu.Milliseconds())
		}
	}
	return nil
}

type timing struct {
	rows        int
	median, cpu time.Duration
}

func (c auditCommand) timeQuestion(ctx context.Context, conn driver.Conn, trail *audit.DB, name string, params audit.Params) (t timing, err error) {
	const cpuSoFar = `SELECT sum(value) FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')`
	var before, after uint64
	if err := conn.QueryRow(ctx, cpuSoFar).Scan(&before); err != nil {
		return t, err
	}
	var times []time.Duration
	for range c.Runs {
		began := time.Now()
		t.rows = 0
		if err := trail.Ask(ctx, name, params, func([]string, []any) error { t.rows++; return nil }); err != nil {
			return t, err
		}
		times = append(times, time.Since(began))
	}
	err = conn.QueryRow(ctx, cpuSoFar).Scan(&after)
	slices.Sort(times)
	t.median, t.cpu = times[len(times)/2], time.Duration(after-before)*time.Microsecond/time.Duration(c.Runs)
	return t, err
}
