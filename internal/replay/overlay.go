package replay

import (
	"context"
	"maps"
	"slices"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// An overlay is the store as it was at the start of the range, and on top of it what the candidate has written.
type overlay struct {
	*Topic
	scratch *scratch
	batch   map[session.ID]*past
	start   time.Time // of the range's first input
	usage   map[engine.Period]engine.Usage
}

// before returns the rows that are from before the range.
func (o *overlay) before(rows []*session.Row) []*session.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row *session.Row) bool { return !o.earlier(row) })
}

func (o *overlay) Load(ctx context.Context, ids []session.ID) ([]engine.Log, error) {
	logs := make([]engine.Log, len(ids))
	for i, id := range ids {
		if p := o.batch[id]; p != nil {
			logs[i].Rows = p.rows
		} else if stored, err := o.Store.Load(ctx, ids[i:i+1]); err != nil { // an input too large for the candidate goes by its key
			return nil, err
		} else {
			logs[i].Rows = stored[0].Rows
		}
		written, err := o.scratch.load(id)
		if err != nil {
			return nil, err
		}
		logs[i].Rows = append(o.before(logs[i].Rows), written...)
	}
	return logs, nil
}

func (o *overlay) Append(_ context.Context, changes engine.Changes) error {
	for _, chunk := range changes.Chunks {
		if err := o.scratch.append(chunk.ID, chunk.Rows); err != nil {
			return err
		}
	}
	for period, spent := range changes.Spent {
		u := o.usage[period]
		o.usage[period] = engine.Usage{Messages: u.Messages + spent.Messages, Tokens: u.Tokens + spent.Tokens, Cost: u.Cost + spent.Cost}
	}
	return nil
}

// Bans leaves out revoked tokens, since a revocation says nothing of the inputs that came before it.
func (o *overlay) Bans(ctx context.Context, subjects func() []engine.Subject) (engine.Bans, int64, error) {
	bans, mark, err := o.Store.Bans(ctx, subjects)
	maps.DeleteFunc(bans, func(subject engine.Subject, _ engine.Ban) bool { return subject.Kind == engine.OfToken })
	return bans, mark, err
}

func (o *overlay) Usage(ctx context.Context, periods []engine.Period) (map[engine.Period]engine.Usage, error) {
	usage := map[engine.Period]engine.Usage{}
	for _, period := range periods {
		u, known := o.usage[period]
		if !known && period.Start.Before(o.start) {
			var err error
			if u, err = o.recount(ctx, period); err != nil {
				return nil, err
			}
			o.usage[period] = u
		}
		usage[period] = u
	}
	return usage, nil
}

// recount returns what was used of a period before the range. The store's own count will not do: it includes the
// range and what came after, and is there only for the limits that were in force.
func (o *overlay) recount(ctx context.Context, period engine.Period) (u engine.Usage, err error) {
	names := []string{period.Name}
	if period.Kind == engine.OfUser {
		if names, err = o.Store.SessionsOf(ctx, period.Subject); err != nil {
			return u, err
		}
	}
	var meter pipeline.Meter
	for some := range slices.Chunk(names, 100) {
		var ids []session.ID
		for _, name := range some {
			ids = append(ids, session.ID{Tenant: period.Tenant, Session: name})
		}
		logs, err := o.Store.Load(ctx, ids)
		if err != nil {
			return u, err
		}
		for i, id := range ids {
			s := &pipeline.Session{ID: id}
			for _, row := range o.before(logs[i].Rows) {
				if s.Fold(row); time.UnixMilli(row.Time).Truncate(period.Length).Equal(period.Start) {
					o.Engine.Pipeline.For(id).Recount(s, *row, &meter)
				}
			}
		}
	}
	return engine.Usage{Messages: meter.Messages.Load(), Tokens: meter.Tokens.Load(), Cost: meter.Cost.Load()}, nil
}

// advance starts a batch, and forgets the periods that are well before it.
func (o *overlay) advance(inputs []input) {
	const skew = 10 * time.Minute
	now := slices.MinFunc(inputs, func(a, b input) int { return a.Published.Compare(b.Published) }).Published
	if o.start.IsZero() {
		o.start = now
	}
	maps.DeleteFunc(o.usage, func(p engine.Period, _ engine.Usage) bool { return now.Sub(p.Start) > p.Length+skew })
	clear(o.batch)
	for _, in := range inputs {
		o.batch[in.id] = in.past
	}
}
