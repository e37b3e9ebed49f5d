package engine

import (
	"cmp"
	"context"
	"time"

	"weir/internal/event"
	"weir/internal/pipeline"
)

// A Period is one minute or one UTC day of a user's, or of a session that has no user.
type Period struct {
	Subject
	Start  time.Time
	Length time.Duration
}

// Usage is what was used in a period.
type Usage struct{ Messages, Tokens, Cost int64 }

// A meter is a period's count, and what of it the store has.
type meter struct {
	pipeline.Meter
	stored Usage
}

// attachMeters gives each queued input of a limited tier its user's meters. Periods go by when an event was
// published, so a backlog that drains in a second trips no limit.
func (e *Engine) attachMeters(ctx context.Context, entries []*entry) error {
	if e.Store != nil {
		clear(e.meters) // other instances count too
	}
	var fresh []Period
	for _, s := range entries {
		// An event that names a tier may yet be refused or a duplicate, so any tier so far may be the one that holds.
		var anyMinute, anyDay bool
		consider := func(tier string) {
			minute, day := e.Pipeline.For(s.ID).Metered(tier)
			anyMinute, anyDay = anyMinute || minute, anyDay || day
		}
		consider(s.Tier)
		for _, row := range s.ahead {
			consider(row.Tier)
		}
		for _, j := range s.queue {
			consider(j.in.Tier)
			byMinute, byDay := anyMinute, anyDay
			if !byMinute && !byDay || s.erased || j.Erased || j.turnedAway() {
				continue
			}
			subject, at := Subject{OfUser, s.ID.Tenant, cmp.Or(j.in.UserID, j.owner)}, j.Published
			if subject.Name == "" {
				subject.Kind, subject.Name = OfSession, s.ID.Session
			}
			if e.Store == nil { // a file has only the times in it
				byMinute, at = byMinute && j.in.Time != 0, time.UnixMilli(cmp.Or(j.in.Time, at.UnixMilli()))
			}
			get := func(length time.Duration) *pipeline.Meter {
				period := Period{subject, at.UTC().Truncate(length), length}
				if e.meters[period] == nil {
					e.meters[period], fresh = new(meter), append(fresh, period)
				}
				return &e.meters[period].Meter
			}
			if byMinute && j.in.Message != nil && j.in.Message.Role == event.User {
				j.in.Minute = get(time.Minute)
			}
			if byDay {
				j.in.Day = get(24 * time.Hour)
			}
		}
	}
	if e.Store == nil || fresh == nil {
		return nil
	}
	if err := e.awaitSave(ctx); err != nil {
		return err
	}
	usage, err := e.Store.Usage(ctx, fresh)
	for period, u := range usage {
		m := e.meters[period]
		m.stored = u
		m.Messages.Store(u.Messages)
		m.Tokens.Store(u.Tokens)
		m.Cost.Store(u.Cost)
	}
	return err
}

// awaitSave waits until the store has the last batch, if that changed what the next must read.
func (e *Engine) awaitSave(ctx context.Context) error {
	if e.saving == nil {
		return nil
	}
	select {
	case <-e.saving:
		e.saving = nil
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// spent returns what the batch added to each period.
func (e *Engine) spent() (added map[Period]Usage) {
	for period, m := range e.meters {
		u := Usage{m.Messages.Load() - m.stored.Messages, m.Tokens.Load() - m.stored.Tokens, m.Cost.Load() - m.stored.Cost}
		if u != (Usage{}) {
			if added == nil {
				added = map[Period]Usage{}
			}
			added[period] = u
		}
	}
	return added
}
