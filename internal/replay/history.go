package replay

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// Batches are inputs in the order of their publishing.
type Batches = iter.Seq2[[]engine.Raw, error]

// A past is a session as it is stored. It never changes.
type past struct {
	id session.ID
	// rows are those that are kept whole, and bySeq the applied ones among them. The others are in briefs.
	rows, bySeq []*session.Row
	briefs      map[session.Position]*brief
	ended       bool
	owner       string
	tiers       []string
	// ends holds one past the furthest offset with a row, by a position whose offset is zero.
	ends  map[session.Position]int64
	bytes int
}

func newPast(id session.ID, rows []*session.Row, keep func(*session.Row) bool) *past {
	const sessionBytes, rowBytes, briefBytes = 1000, 900, 260
	p := &past{id: id, briefs: map[session.Position]*brief{}, ends: map[session.Position]int64{}, bytes: sessionBytes}
	for _, row := range rows {
		lane := session.Position{Topic: row.Topic, Partition: row.Partition}
		p.ends[lane], p.ended = max(p.ends[lane], row.Offset+1), p.ended || row.Ends
		if !keep(row) {
			p.briefs[row.Position], p.bytes = briefOf(row), p.bytes+briefBytes
		} else if p.rows, p.bytes = append(p.rows, row), p.bytes+rowBytes+len(row.Message); row.Applied() {
			p.bySeq = append(p.bySeq, row)
		}
		if row.Applied() && p.owner == "" {
			p.owner = strings.Clone(row.UserID)
		}
		if row.Applied() && !slices.Contains(p.tiers, row.Tier) {
			p.tiers = append(p.tiers, strings.Clone(row.Tier))
		}
	}
	return p
}

// applied returns the row of a seq, or nil.
func (p *past) applied(seq int) *session.Row {
	if seq < 1 || seq > len(p.bySeq) {
		return nil
	}
	return p.bySeq[seq-1]
}

// passed reports whether the session has a row for a position, or for a later one of its partition.
func (p *past) passed(at session.Position) bool {
	return at.Offset < p.ends[session.Position{Topic: at.Topic, Partition: at.Partition}]
}

// A history caches pasts.
type history struct {
	store        engine.Store
	keep         func(*session.Row) bool // whether a row is needed whole
	pasts        map[session.ID]*past
	bytes, limit int
}

// fetch returns the past of each ID. When the cache is full, it keeps only those.
func (h *history) fetch(ctx context.Context, ids []session.ID) (map[session.ID]*past, error) {
	wanted, bytes := map[session.ID]*past{}, 0
	var missing []session.ID
	for _, id := range ids {
		if _, seen := wanted[id]; !seen {
			if wanted[id] = h.pasts[id]; wanted[id] == nil {
				missing = append(missing, id)
			} else {
				bytes += wanted[id].bytes
			}
		}
	}
	if h.pasts == nil || h.bytes > h.limit {
		h.pasts, h.bytes = maps.Clone(wanted), bytes
	}
	const atOnce = 256 // sessions, which are whole until their briefs are made
	for some := range slices.Chunk(missing, atOnce) {
		logs, err := h.store.Load(ctx, some)
		if err != nil {
			return nil, err
		}
		for i, id := range some {
			id = session.ID{Tenant: strings.Clone(id.Tenant), Session: strings.Clone(id.Session)} // or it would pin the input
			p := newPast(id, logs[i].Rows, h.keep)
			delete(h.pasts, id) // the key too
			wanted[id], h.pasts[id], h.bytes = p, p, h.bytes+p.bytes
		}
	}
	return wanted, nil
}

// An input is one from the topic, beside what is stored of its session.
type input struct {
	engine.Raw
	*past
	user, tier string // as the event names them
}

// each gives work the inputs of each batch, and meanwhile reads the next.
func (h *history) each(ctx context.Context, batches func(context.Context) Batches, work func([]input) error) error {
	group, ctx := errgroup.WithContext(ctx)
	ready := make(chan []input)
	group.Go(func() error {
		defer close(ready)
		for raws, err := range batches(ctx) {
			if err != nil {
				return err
			}
			inputs, ids := make([]input, len(raws)), make([]session.ID, len(raws))
			for i, raw := range raws {
				e, _ := event.Parse(raw.Key, raw.Value, event.MaxLineBytes) // a bad one may still name its session
				inputs[i], ids[i] = input{Raw: raw, user: e.UserID, tier: e.Tier}, session.ID{Tenant: e.Tenant, Session: e.SessionID}
			}
			pasts, err := h.fetch(ctx, ids)
			if err != nil {
				return err
			}
			for i, id := range ids {
				inputs[i].past = pasts[id]
			}
			select {
			case ready <- inputs:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for inputs := range ready {
			if err := work(inputs); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// process decides about inputs, saves the result, and returns each one's output without its record.
func process(ctx context.Context, e *engine.Engine, inputs []input) ([]*engine.Output, error) {
	outputs := make([]*engine.Output, len(inputs))
	for _, wave := range waves(e.Pipeline, inputs) {
		raws := make([]engine.Raw, len(wave))
		for n, i := range wave {
			raws[n] = inputs[i].Raw
		}
		batch, err := e.Process(ctx, raws)
		if err == nil {
			err = batch.Save(ctx)
		}
		if err != nil {
			return nil, err
		}
		for n, i := range wave {
			outputs[i] = new(*batch.Outputs[n]) // a copy outlives the release
			outputs[i].Record = nil
		}
		batch.Release()
	}
	e.Trim()
	return outputs, nil
}

// waves splits inputs so that no two sessions of a user with limits are in one. The engine runs a batch's sessions
// side by side, so one session's later events could otherwise use up what another's earlier ones had got.
func waves(policy *pipeline.Pipeline, inputs []input) (waves [][]int) {
	type turn struct {
		session session.ID
		wave    int
	}
	users, sessions := map[[2]string]turn{}, map[session.ID]int{}
	for i, in := range inputs {
		wave := sessions[in.id]
		metered := func(tier string) bool {
			minute, day := policy.For(in.id).Metered(tier)
			return minute || day
		}
		if user := [2]string{in.id.Tenant, cmp.Or(in.owner, in.user)}; user[1] != "" && (metered(in.tier) || slices.ContainsFunc(in.tiers, metered)) {
			if last, ok := users[user]; ok && last.session != in.id {
				wave = max(wave, last.wave+1)
			}
			users[user] = turn{in.id, wave}
		}
		if sessions[in.id] = wave; wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], i)
	}
	return waves
}
