// Package engine runs batches of inputs through the pipeline on every core, for both the stream and scan.
//
// It keeps the order within each session, caches sessions, and gives an input that already has a row that row
// again, which is what makes a retry harmless. It leaves publishing and offsets to its caller. An Engine is for
// one goroutine.
package engine

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/summarize"
)

// A Raw is an input as it was read.
type Raw struct {
	Key, Value []byte
	Position   session.Position
	Published  time.Time
	// These are its Kafka headers. A Signature marks an event of Weir's own.
	Token, Fingerprint, Signature []byte
	Echo                          *Echo
	// Line is its line in a file, where it came from one.
	Line int
}

// An Echo is the headers of an input that come back on its record.
type Echo struct{ TraceParent, TraceState, RequestID string }

// An Output is what became of one input.
type Output struct {
	Raw
	ID     session.ID
	Row    *session.Row
	Record []byte
	// UserID, Profile and Tier are the session's as of this row.
	UserID, Profile, Tier string
	ContextTokens         int
	Timings               pipeline.Timings
	// Erased says that its session or user is, so nothing may be kept that ties it to them.
	Erased bool
}

// Options configure an Engine.
type Options struct {
	Pipeline *pipeline.Pipeline
	// Reloaded, if set, gives the Pipeline anew for each batch.
	Reloaded func() *pipeline.Pipeline
	// Store may be nil: sessions then live in memory and are never dropped.
	Store      Store
	CacheBytes int
	Hash       func(tenant, purpose, text string) string
	Knowledge  func(tenant, collection string) *summarize.Knowledge
	// Authenticate, if set, returns an input's credentials, or nil for one that needs none. Its errors must pass.
	Authenticate func(context.Context, *Raw) (*pipeline.Credentials, error)
	// Position describes where an input came from, as a JSON object for its reject record.
	Position func(Raw) string
	// Advisor may be nil. While it thinks, up to MaxHeld inputs wait and the rest go ahead.
	Advisor Advisor
	MaxHeld int
	// AdvisorFailed is told why, from any goroutine.
	AdvisorFailed func(error)
}

// An Engine turns inputs into records.
type Engine struct {
	Options
	around  pipeline.Surroundings
	cache   cache
	waiting map[session.ID]*entry // the sessions with held inputs
	wake    chan struct{}
	read    int // inputs so far
	meters  map[Period]*meter
	saving  chan struct{} // closed once the last batch that counted any usage is saved
}

// New returns an Engine with nothing cached.
func New(options Options) *Engine {
	start := time.Now()
	e := &Engine{Options: options, wake: make(chan struct{}, 1)}
	e.around = pipeline.Surroundings{
		Hash: options.Hash, Knowledge: options.Knowledge, LLM: options.Advisor != nil,
		Clock: func() time.Duration { return time.Since(start) },
	}
	e.Reset()
	return e
}

// Reset forgets every session and held input. Call it when a batch was not saved, or was saved and not published.
func (e *Engine) Reset() {
	e.cache, e.waiting = cache{young: map[session.ID]*entry{}}, map[session.ID]*entry{}
	if e.meters, e.saving = map[Period]*meter{}, nil; e.Store != nil {
		e.cache.limit = e.CacheBytes
	}
}

// A job is one input on its way to being an output.
type job struct {
	Output
	in     pipeline.Input
	policy *pipeline.Pipeline
	order  int
	held   bool // by an earlier batch
	// These are what it is expected to get, and owner is its session's user.
	profile, tier, owner string
	answers              chan pipeline.Answers
}

// Process decides about the inputs, and about held ones whose answers have come. After an error, call Reset.
func (e *Engine) Process(ctx context.Context, raws []Raw) (*Batch, error) {
	room, now := jobLists.Get().(*[]job), time.Now()
	*room = slices.Grow((*room)[:0], len(raws))[:len(raws)]
	jobs := *room
	if e.Reloaded != nil {
		e.Pipeline = e.Reloaded()
	}
	var failure atomic.Pointer[error]
	parallel(len(jobs), 64, func(_, i int) {
		j, raw := &jobs[i], &raws[i]
		j.Raw, j.order = *raw, e.read+i
		j.in.Position, j.in.Arrived, j.in.Lag = raw.Position, raw.Published.UnixMilli(), now.Sub(raw.Published)
		j.policy = e.Pipeline.Parse(&j.in, raw.Key, raw.Value, &e.around)
		j.ID, j.in.Fingerprint = session.ID{Tenant: j.in.Tenant, Session: j.in.SessionID}, string(raw.Fingerprint)
		if e.Authenticate != nil && j.in.Err == nil {
			if credentials, err := e.Authenticate(ctx, &j.Raw); err != nil {
				failure.Store(&err)
			} else if credentials != nil {
				j.in.Authorise(*credentials)
			}
		}
	})
	if err := failure.Load(); err != nil {
		return nil, *err
	}
	e.read += len(raws)
	entries, rejects, err := e.gather(ctx, jobs)
	if err != nil {
		return nil, err
	}
	mark, err := e.applyBans(ctx, entries)
	if err != nil {
		return nil, err
	} else if err := e.attachMeters(ctx, entries); err != nil {
		return nil, err
	}
	e.screenAhead(entries, jobs)

	workers := make([]worker, runtime.GOMAXPROCS(0))
	for _, j := range rejects {
		workers[0].turnAway(e, j)
	}
	for {
		parallel(len(entries), 2, func(w, i int) { workers[w].run(ctx, e, entries[i]) })
		held := 0
		for _, s := range entries {
			if delete(e.waiting, s.ID); len(s.queue) > 0 {
				e.waiting[s.ID], held = s, held+len(s.queue)
			}
			e.cache.charge(s)
		}
		if held <= e.MaxHeld {
			break
		}
		select {
		case <-e.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return e.collect(workers, entries, room, mark), nil
}

// screenAhead spreads the screening of a batch's busiest sessions over the cores. Any other input is screened just
// before its step, which then finds its tokens in the cache.
func (e *Engine) screenAhead(entries []*entry, jobs []job) {
	bytes := 0
	for i := range jobs {
		bytes += len(jobs[i].Value)
	}
	var ahead []*job
	for _, s := range entries {
		own := 0
		for _, j := range s.queue {
			own += len(j.Value)
		}
		if len(s.queue) > 1 && own > max(bytes/(4*runtime.GOMAXPROCS(0)), 8<<10) {
			ahead = append(ahead, s.queue...)
		}
	}
	parallel(len(ahead), 1+len(ahead)/256, func(_, i int) { ahead[i].policy.Screen(&ahead[i].in, ahead[i].profile, &e.around) })
}
