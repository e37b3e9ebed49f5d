package audit

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"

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
		db.prices.unsave()
	}
	defer func() { db.migrated.Store(err == nil) }() // the server may have come back empty
	if err := db.savePrices(ctx); err != nil {
		return 0, err
	}
	for _, value := range values {
		if len(value) == 0 || value[0] != eventRows && value[0] != restoreRows {
			unreadable++
		}
	}
	subjects := func() []engine.Subject {
		set := map[engine.Subject]bool{}
		add := func(tenant, sessionID, userID string) {
			set[engine.Subject{Kind: engine.OfSession, Tenant: tenant, Name: sessionID}] = true
			set[engine.Subject{Kind: engine.OfUser, Tenant: tenant, Name: userID}] = true
		}
		for r := range decode[eventRow](values, eventRows, new(int)) {
			add(r.tenant, r.sessionID, r.userID)
		}
		for r := range decode[Restore](values, restoreRows, new(int)) {
			add(r.Tenant, r.SessionID, r.UserID)
		}
		return slices.Collect(maps.Keys(set))
	}
	err = guard(ctx, subjects, func(bans engine.Bans) error {
		if err := insert(ctx, db, "audit_event_rows", eventColumns, unlinkErased(bans, decode[eventRow](values, eventRows, &unreadable))); err != nil {
			return err
		}
		return insert(ctx, db, "audit_restore_rows", restoreColumns, dropErased(bans, decode[Restore](values, restoreRows, &unreadable)))
	})
	return unreadable, err
}

// decode yields the rows of one kind, each valid until the next, and counts the values that turn out damaged.
// Decoded rows are several times the size of their values, so a large batch is never held that way.
func decode[T any, P interface {
	*T
	wire.Value
}](values [][]byte, kind byte, damaged *int) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var row, zero T
		for _, value := range values {
			if len(value) == 0 || value[0] != kind {
				continue
			}
			for rest := string(value[1:]); rest != ""; {
				var err error
				row = zero
				if rest, err = wire.Read(rest, P(&row)); err != nil {
					*damaged++
				} else if !yield(&row) {
					return
				}
			}
		}
	}
}

func eventColumns(b *block, e *eventRow) {
	b.uint64("time", uint64(e.time))
	b.label("tenant", e.tenant)
	b.text("session_id", e.sessionID)
	b.text("event_id", e.eventID)
	b.text("user_id", e.userID)
	b.uint32("seq", uint32(e.seq))
	b.label("profile", e.profile)
	b.label("tier", e.tier)
	b.label("role", e.role)
	b.label("control", e.control)
	b.label("decision", e.decision)
	b.label("error_code", e.errorCode)
	b.label("purpose", e.purpose)
	b.text("consent", e.consent)
	b.text("reviewer", e.reviewer)
	b.hash("input_hmac", e.inputHash)
	b.labels("rule_hits", e.hits)
	b.labels("shadow_hits", e.shadowHits)
	b.labels("fallbacks", e.fallbacks)
	b.texts("tool_names", e.tools)
	b.labels("tool_decisions", e.toolDecisions)
	b.labels("tool_reasons", e.toolReasons)
	b.uint32s("tool_confidences", e.toolConfidences)
	b.uint32("injection_score", math.Float32bits(e.injection))
	b.uint32("abuse_score", math.Float32bits(e.abuse))
	b.uint32("risk", math.Float32bits(e.risk))
	b.uint32("input_tokens", uint32(e.inputTokens))
	b.uint32("context_tokens", uint32(e.contextTokens))
	b.label("policy_version", e.policy)
	b.uint64("latency_us", uint64(e.latency))
	b.label("topic", e.topic)
	b.uint64("topic_id", e.Topic)
	b.uint32("partition", uint32(e.Partition))
	b.uint64("offset", uint64(e.Offset))
	var timings [len(pipeline.StageNames)]int64 // a row may be from a release with fewer stages
	copy(timings[:], e.timings)
	for i, name := range stageColumns {
		b.uint32(name, math.Float32bits(float32(timings[i])/1000))
	}
}

var stageColumns = func() (names []string) {
	for _, stage := range pipeline.StageNames {
		names = append(names, stage+"_us")
	}
	return names
}()

func restoreColumns(b *block, r *Restore) {
	b.uint64("time", uint64(r.Time))
	b.text("id", r.ID)
	b.label("tenant", r.Tenant)
	b.text("session_id", r.SessionID)
	b.text("user_id", r.UserID)
	b.text("actor", r.Actor)
	b.label("target", r.Target)
	b.text("call_id", r.CallID)
	b.label("outcome", r.Outcome)
	b.texts("restored", r.Restored)
	b.texts("withheld", r.Withheld)
	b.uint32("unresolved", uint32(r.Unresolved))
	b.labels("rule_hits", r.Rules)
	b.bool("finished", r.Finished)
}
