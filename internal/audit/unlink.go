package audit

import (
	"iter"
	"time"

	"weir/internal/engine"
)

// unlink leaves a row that still counts, and that nothing ties to a person.
func (r *eventRow) unlink() {
	r.sessionID, r.eventID, r.userID, r.inputHash, r.consent = "", "", "", "", ""
}

func unlinkErased(bans engine.Bans, rows iter.Seq[*eventRow]) iter.Seq[*eventRow] {
	return func(yield func(*eventRow) bool) {
		for e := range rows {
			if len(bans) > 0 && (bans.Has(engine.OfSession, e.tenant, e.sessionID) || bans.Covers(e.tenant, e.userID, e.Position, time.UnixMilli(e.time))) {
				e.unlink()
			}
			if !yield(e) {
				return
			}
		}
	}
}

func dropErased(bans engine.Bans, rows iter.Seq[*Restore]) iter.Seq[*Restore] {
	return func(yield func(*Restore) bool) {
		for r := range rows {
			// A session that had expired before its user was erased has no ban of its own.
			ban, banned := bans[engine.Subject{Kind: engine.OfUser, Tenant: r.Tenant, Name: r.UserID}]
			erased := banned && r.Time <= ban.At.UnixMilli() || bans.Has(engine.OfSession, r.Tenant, r.SessionID)
			if !erased && !yield(r) {
				return
			}
		}
	}
}
