package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Store keeps each session's rows.
type Store interface {
	// Load returns a log for each ID, empty for a session that is new.
	Load(ctx context.Context, ids []session.ID) ([]Log, error)
	// Append writes all of the changes or none. It must fail if any row number is taken: that is how an instance
	// learns that another has written to a session since it was loaded.
	// It must also fail if a subject of the chunks was banned after the changes' Mark.
	Append(ctx context.Context, changes Changes) error
	// Bans returns those of the subjects, which it asks for only if there are any bans, and a mark for Append.
	Bans(ctx context.Context, subjects func() []Subject) (bans Bans, mark int64, err error)
	Usage(ctx context.Context, periods []Period) (map[Period]Usage, error)
}

// Changes are all that one batch writes.
type Changes struct {
	Chunks   []Chunk
	Erasures []Subject
	Spent    map[Period]Usage
	Mark     int64
}

// A Log is a session as it is stored.
type Log struct {
	// Handle is the store's own, and comes back in the session's chunks.
	Handle any
	Rows   []*session.Row
}

// A Chunk is a session's new rows from one batch.
type Chunk struct {
	Handle any
	ID     session.ID
	UserID string
	// First is the number of the first row, from 1, and Seq the session's after the last.
	First, Seq int
	Rows       []*session.Row
}

// Fold returns the session that a log describes.
func Fold(id session.ID, log Log) *pipeline.Session {
	s := &pipeline.Session{ID: id}
	for _, row := range log.Rows {
		s.Fold(row)
	}
	return s
}

// An entry is a session in memory.
type entry struct {
	pipeline.Session
	handle any
	// ahead holds stored rows that are not folded yet, since their inputs may come again and each record must show
	// the session as it was then.
	ahead []*session.Row
	// replayed holds every row before those, until the end of the batch that folds the last of them.
	replayed []*session.Row

	queue                  []*job
	active, loading        bool // in the batch being processed
	unsaved                []*session.Row
	firstUnsaved, savedSeq int
	bytes, charged         int
	erased                 bool
	erasures               []Subject // that are not saved yet

	summary    atomic.Pointer[session.Line]
	summarised int // 1 + the epoch for which one was requested
}

// reuse folds the stored row for a position and returns it. With no such row it folds all, and returns nil.
func (s *entry) reuse(p session.Position) *session.Row {
	// A session that is split over partitions comes again in another order than its rows have.
	if s.Passed(p) && slices.ContainsFunc(s.replayed, func(row *session.Row) bool { return row.Position == p }) {
		s.Session, s.ahead, s.replayed = pipeline.Session{ID: s.ID}, append(s.replayed, s.ahead...), nil
	}
	for len(s.ahead) > 0 {
		row := s.ahead[0]
		s.ahead, s.replayed = s.ahead[1:], append(s.replayed, row)
		if s.Fold(row); row.Position == p {
			return row
		}
	}
	return nil
}

// stored reports whether reuse would find a row for a position.
func (s *entry) stored(p session.Position) bool {
	at := func(row *session.Row) bool { return row.Position == p }
	return slices.ContainsFunc(s.ahead, at) || slices.ContainsFunc(s.replayed, at)
}

// gather queues each job on its session, and returns the sessions with work and the jobs that have no session.
func (e *Engine) gather(ctx context.Context, jobs []job) (entries []*entry, rejects []*job, err error) {
	for _, s := range e.waiting {
		s.active, entries = true, append(entries, s)
		e.cache.young[s.ID] = s
	}
	var stale []*entry
	for i := range jobs {
		j := &jobs[i]
		if j.ID.Session == "" {
			rejects = append(rejects, j)
			continue
		}
		s := e.cache.get(j.ID)
		known := s != nil
		if !known {
			// Cloned, or the cache would pin the raw event that the names point into.
			s = &entry{Session: pipeline.Session{ID: session.ID{Tenant: strings.Clone(j.ID.Tenant), Session: strings.Clone(j.ID.Session)}}}
			e.cache.young[s.ID] = s
		}
		if !s.active {
			s.active, entries = true, append(entries, s)
		}
		if !s.loading && (!known || s.Passed(j.Position)) {
			s.loading, stale = true, append(stale, s)
		}
		s.queue = append(s.queue, j)
	}
	if err := e.load(ctx, stale); err != nil {
		return nil, nil, err
	}
	for _, s := range entries {
		s.foresee()
	}
	return entries, rejects, nil
}

// foresee tells each queued job the profile, tier and owner that its session is expected to have by then.
func (s *entry) foresee() {
	profile, tier, owner := s.Profile, s.Tier, s.UserID
	for _, row := range s.ahead {
		if row.Applied() {
			profile, tier, owner = cmp.Or(row.Profile, profile), cmp.Or(row.Tier, tier), cmp.Or(owner, row.UserID)
		}
	}
	for _, j := range s.queue {
		if in := &j.in; !j.turnedAway() && (owner == "" || in.UserID == "" || in.UserID == owner) {
			profile, tier, owner = cmp.Or(in.Profile, profile), cmp.Or(in.Tier, tier), cmp.Or(owner, in.UserID)
		}
		j.profile, j.tier, j.owner = profile, tier, owner
	}
}

// load reads sessions that are not cached, or whose inputs have gone back to before the cached state.
func (e *Engine) load(ctx context.Context, entries []*entry) error {
	if e.Store == nil || len(entries) == 0 {
		return nil
	}
	ids := make([]session.ID, len(entries))
	for i, s := range entries {
		ids[i] = s.ID
	}
	logs, err := e.Store.Load(ctx, ids)
	if err != nil {
		return err
	}
	for i, s := range entries {
		s.Session, s.handle, s.ahead, s.replayed, s.bytes = pipeline.Session{ID: s.ID}, logs[i].Handle, logs[i].Rows, nil, 0
		for _, row := range s.ahead {
			s.bytes += rowBytes(row)
		}
	}
	return nil
}

// rowBytes estimates the memory that folding a row takes.
func rowBytes(r *session.Row) int {
	const row, value, constraint = 400, 900, 900
	return row + len(r.Message)*5/4 + len(r.Values)*value + len(r.Constraints)*constraint
}

// A cache holds sessions in two generations, and drops the older whole when the younger has half the bytes.
type cache struct {
	young, old   map[session.ID]*entry
	bytes, limit int // no limit when zero
}

func (c *cache) get(id session.ID) *entry {
	s := c.young[id]
	if s == nil {
		if s = c.old[id]; s != nil {
			c.young[s.ID], s.charged = s, 0
		}
	}
	return s
}

func (c *cache) charge(s *entry) {
	const sessionBytes = 2600
	c.bytes, s.charged = c.bytes+s.bytes+sessionBytes-s.charged, s.bytes+sessionBytes
}

// Trim drops the sessions that were used least lately, if the cache is full. Call it only when every batch is
// saved: a session that is dropped is loaded again from the store.
func (e *Engine) Trim() {
	if c := &e.cache; c.limit > 0 && c.bytes > c.limit/2 {
		c.young, c.old, c.bytes = make(map[session.ID]*entry, len(c.young)), c.young, 0
	}
}
