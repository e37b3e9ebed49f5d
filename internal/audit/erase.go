package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"weir/internal/engine"
)

const unlinked = `'' AS session_id, '' AS event_id, '' AS user_id, toFixedString('', 16) AS input_hmac, '' AS consent`

// A Filter picks rows of both audit tables. Its values are quoted by the driver.
type Filter struct {
	events, restores string
	args             []any
}

// OfSessions picks the rows of some sessions, so few to a filter that the longest IDs fit max_query_size.
func OfSessions(tenant string, sessions []string) (filters []Filter) {
	const where = `tenant = @tenant AND session_id IN @sessions`
	for some := range slices.Chunk(sessions, 200) {
		filters = append(filters, Filter{where, where, []any{clickhouse.Named("tenant", tenant), clickhouse.Named("sessions", some)}})
	}
	return filters
}

// Unnamed narrows a filter to the rows that name no user, such as a session's before its user's first message.
func (f Filter) Unnamed() Filter {
	const unnamed = ` AND user_id = ''`
	return Filter{f.events + unnamed, f.restores + unnamed, f.args}
}

// OfUser picks the rows that name a user: all, or with a ban, those that it covers.
func OfUser(tenant, user string, ban *engine.Ban) Filter {
	const where = `tenant = @tenant AND user_id = @user`
	f := Filter{where, where, []any{clickhouse.Named("tenant", tenant), clickhouse.Named("user", user)}}
	if ban != nil {
		const before = `toUnixTimestamp64Milli(time) <= @at`
		f.restores += ` AND ` + before
		f.events += ` AND if(topic_id = @topic AND partition < length(@ends) - 1, offset < arrayElement(@ends, partition + 1), ` + before + `)`
		f.args = append(f.args, clickhouse.Named("at", ban.At.UnixMilli()), clickhouse.Named("topic", ban.Topic),
			clickhouse.Named("ends", append(slices.Clone(ban.Ends), 0))) // never empty, which would have no type
	}
	return f
}

// Count returns how many stored rows a filter picks, copies that are not merged yet included.
func (db *DB) Count(ctx context.Context, f Filter) (rows uint64, err error) {
	err = db.conn.QueryRow(withSettings(ctx), `SELECT assumeNotNull((SELECT count() FROM audit_event_rows WHERE `+f.events+`) + (SELECT count() FROM audit_restore_rows WHERE `+f.restores+`))`, f.args...).Scan(&rows)
	if err != nil {
		return 0, fmt.Errorf("count audit rows: %w", err)
	}
	return rows, nil
}

// Scrub replaces the event rows that a filter picks with unlinked copies, and deletes its restores. The session ID
// is in the sorting key, so it cannot be updated in place. Scrubbing twice changes nothing more.
func (db *DB) Scrub(ctx context.Context, f Filter) error {
	if err := db.awaitReplicas(ctx); err != nil {
		return err
	}
	if rows, err := db.Count(ctx, f); err != nil || rows == 0 {
		return err
	}
	err := db.conn.Exec(withSettings(ctx), `INSERT INTO audit_event_rows SELECT * REPLACE (`+unlinked+`) FROM (SELECT * FROM audit_event_rows WHERE `+f.events+`)`, f.args...)
	if err != nil {
		return fmt.Errorf("unlink audit rows: %w", err)
	}
	return db.delete(ctx, f)
}

// awaitReplicas returns once every replica has the rows loaded so far, so that none is missed by asking one that
// lags. A deletion of nothing waits for just that, whichever replica takes it, and needs no further grant.
func (db *DB) awaitReplicas(ctx context.Context) error {
	var replicated uint64
	const query = `SELECT count() FROM system.tables WHERE database = currentDatabase() AND name = 'audit_event_rows' AND startsWith(engine, 'Replicated')`
	if err := db.conn.QueryRow(ctx, query).Scan(&replicated); err != nil {
		return fmt.Errorf("look for replicas: %w", err)
	} else if replicated == 0 {
		return nil
	}
	return db.delete(ctx, noRows)
}

var noRows = Filter{events: "false", restores: "false"}

// delete rewrites the parts that hold the rows, and waits. A plain DELETE would only hide them.
func (db *DB) delete(ctx context.Context, f Filter) error {
	for table, where := range map[string]string{"audit_event_rows": f.events, "audit_restore_rows": f.restores} {
		if err := db.conn.Exec(withSettings(ctx), `ALTER TABLE `+table+` DELETE WHERE `+where, f.args...); err != nil {
			return fmt.Errorf("delete from %s: %w", table, err)
		}
	}
	return nil
}

// Expire deletes the rows from before a time, unless none is older than that by slack. So however many instances
// ask, parts are rewritten about once in that long.
func (db *DB) Expire(ctx context.Context, before time.Time, slack time.Duration) error {
	olderThan := func(t time.Time) Filter {
		const where = `time < fromUnixTimestamp64Milli(toInt64(@at))`
		return Filter{where, where, []any{clickhouse.Named("at", t.UnixMilli())}}
	}
	if rows, err := db.Count(ctx, olderThan(before.Add(-slack))); err != nil || rows == 0 {
		return err
	}
	return db.delete(ctx, olderThan(before))
}

// Export gives each the rows that a filter picks, with the name of their view.
func (db *DB) Export(ctx context.Context, f Filter, each func(columns []string, values []any) error) error {
	if err := db.Query(ctx, `SELECT 'audit_event' AS kind, * FROM audit_events WHERE `+f.events+` ORDER BY time, offset`, each, f.args...); err != nil {
		return err
	}
	return db.Query(ctx, `SELECT 'audit_restore' AS kind, * FROM audit_restores WHERE `+f.restores+` ORDER BY time`, each, f.args...)
}
