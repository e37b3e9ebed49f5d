package audit

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/wire"
)

// A Guard calls load with the bans of some subjects, and keeps an erasure from finishing until it returns.
type Guard func(ctx context.Context, subjects func() []engine.Subject, load func(engine.Bans) error) error

// Load inserts the rows in some values of the audit topic, and returns how many values it could not read. Rows of
// anyone who has been erased go in unlinked, so neither a backlog nor a replay of the topic brings them back.
func (db *DB) Load(ctx context.Context, values [][]byte, guard Guard) (unreadable int, err error) {
	if !db.Migrated() {
		if err := db.Migrate(ctx); err != nil {
			return 0, err
		}
	}
	const usualRow = 170 // bytes
	size := 0
	for _, value := range values {
		size += len(value)
	}
	events := make([]eventRow, 0, size/usualRow)
	var restores []Restore
	for _, value := range values {
		switch {
		case len(value) > 0 && value[0] == eventRows:
			events, err = decode(events, value)
		case len(value) > 0 && value[0] == restoreRows:
			restores, err = decode(restores, value)
		default:
			err = wire.ErrCorrupt
		}
		if err != nil {
			unreadable++
		}
	}
	err = guard(ctx, func() []engine.Subject { return subjectsOf(events, restores) }, func(bans engine.Bans) error {
		restores = applyBans(bans, events, restores)
		if err := insert(ctx, db, "audit_event_rows", events, eventColumns); err != nil {
			return err
		}
		return insert(ctx, db, "audit_restore_rows", restores, restoreColumns)
	})
	db.migrated.Store(err == nil) // the server may have come back empty
	return unreadable, err
}

func decode[T any, P interface {
	*T
	wire.Value
}](rows []T, value []byte) ([]T, error) {
	for rest := string(value[1:]); rest != ""; {
		var zero T
		var err error
		rows = append(rows, zero)
		if rest, err = wire.Read(rest, P(&rows[len(rows)-1])); err != nil {
			return rows[:len(rows)-1], err
		}
	}
	return rows, nil
}

// A column gives one of a table's columns for some rows, as the slice that the driver takes.
type column[T any] struct {
	name   string
	values func([]T) any
}

func columnOf[T, V any](name string, get func(*T) V) column[T] {
	return column[T]{name, func(rows []T) any {
		values := make([]V, len(rows))
		for i := range rows {
			values[i] = get(&rows[i])
		}
		return values
	}}
}

func insert[T any](ctx context.Context, db *DB, table string, rows []T, columns []column[T]) error {
	if len(rows) == 0 {
		return nil
	}
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	batch, err := db.conn.PrepareBatch(withSettings(ctx), "INSERT INTO "+table+" ("+strings.Join(names, ", ")+")")
	if err != nil {
		return fmt.Errorf("insert into %s: %w", table, err)
	}
	defer func() { _ = batch.Close() }()
	for i, c := range columns {
		if err := batch.Column(i).Append(c.values(rows)); err != nil {
			return fmt.Errorf("insert into %s.%s: %w", table, c.name, err)
		}
	}
	if err := batch.Send(); err != nil {
		return fmt.Errorf("insert into %s: %w", table, err)
	}
	return nil
}

var eventColumns = func() []column[eventRow] {
	type r = eventRow
	columns := []column[r]{
		columnOf("time", func(e *r) time.Time { return time.UnixMilli(e.time) }),
		columnOf("tenant", func(e *r) string { return e.tenant }),
		columnOf("session_id", func(e *r) string { return e.sessionID }),
		columnOf("event_id", func(e *r) string { return e.eventID }),
		columnOf("user_id", func(e *r) string { return e.userID }),
		columnOf("seq", func(e *r) uint32 { return uint32(e.seq) }),
		columnOf("profile", func(e *r) string { return e.profile }),
		columnOf("tier", func(e *r) string { return e.tier }),
		columnOf("role", func(e *r) string { return e.role }),
		columnOf("control", func(e *r) string { return e.control }),
		columnOf("decision", func(e *r) string { return e.decision }),
		columnOf("error_code", func(e *r) string { return e.errorCode }),
		columnOf("purpose", func(e *r) string { return e.purpose }),
		columnOf("consent", func(e *r) string { return e.consent }),
		columnOf("reviewer", func(e *r) string { return e.reviewer }),
		columnOf("tool_confidences", func(e *r) (confidences []float32) {
			for _, bits := range e.toolConfidences {
				confidences = append(confidences, math.Float32frombits(bits))
			}
			return confidences
		}),
		columnOf("input_hmac", func(e *r) string { return e.inputHash }),
		columnOf("rule_hits", func(e *r) []string { return e.hits }),
		columnOf("shadow_hits", func(e *r) []string { return e.shadowHits }),
		columnOf("fallbacks", func(e *r) []string { return e.fallbacks }),
		columnOf("tool_names", func(e *r) []string { return e.tools }),
		columnOf("tool_decisions", func(e *r) []string { return e.toolDecisions }),
		columnOf("tool_reasons", func(e *r) []string { return e.toolReasons }),
		columnOf("injection_score", func(e *r) float32 { return e.injection }),
		columnOf("abuse_score", func(e *r) float32 { return e.abuse }),
		columnOf("risk", func(e *r) float32 { return e.risk }),
		columnOf("input_tokens", func(e *r) uint32 { return uint32(e.inputTokens) }),
		columnOf("context_tokens", func(e *r) uint32 { return uint32(e.contextTokens) }),
		columnOf("policy_version", func(e *r) string { return e.policy }),
		columnOf("latency_us", func(e *r) uint64 { return uint64(e.latency) }),
		columnOf("topic", func(e *r) string { return e.topic }),
		columnOf("topic_id", func(e *r) uint64 { return e.Topic }),
		columnOf("partition", func(e *r) int32 { return e.Partition }),
		columnOf("offset", func(e *r) int64 { return e.Offset }),
	}
	for i, stage := range pipeline.StageNames {
		columns = append(columns, columnOf(stage+"_us", func(e *r) float32 {
			if i >= len(e.timings) { // from a release with fewer stages
				return 0
			}
			return float32(e.timings[i]) / 1000
		}))
	}
	return columns
}()

var restoreColumns = []column[Restore]{
	columnOf("time", func(r *Restore) time.Time { return time.UnixMilli(r.Time) }),
	columnOf("id", func(r *Restore) string { return r.ID }),
	columnOf("tenant", func(r *Restore) string { return r.Tenant }),
	columnOf("session_id", func(r *Restore) string { return r.SessionID }),
	columnOf("user_id", func(r *Restore) string { return r.UserID }),
	columnOf("actor", func(r *Restore) string { return r.Actor }),
	columnOf("target", func(r *Restore) string { return r.Target }),
	columnOf("call_id", func(r *Restore) string { return r.CallID }),
	columnOf("outcome", func(r *Restore) string { return r.Outcome }),
	columnOf("restored", func(r *Restore) []string { return r.Restored }),
	columnOf("withheld", func(r *Restore) []string { return r.Withheld }),
	columnOf("unresolved", func(r *Restore) uint32 { return uint32(r.Unresolved) }),
	columnOf("rule_hits", func(r *Restore) []string { return r.Rules }),
	columnOf("finished", func(r *Restore) bool { return r.Finished }),
}
