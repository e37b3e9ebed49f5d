package audit

import (
	"context"
	"iter"
	"maps"
	"slices"

	"weir/internal/engine"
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
