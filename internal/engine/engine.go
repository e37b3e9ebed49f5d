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
	"sync"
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
	// These are what it is expected to get, and owner is its session's user.
	profile, tier, owner string
	answers              chan pipeline.Answers
}

// A Batch is the outputs of one call of Process. They may be published once it is saved.
type Batch struct {
	// Outputs are in the order of their inputs.
	Outputs []*Output

	store   Store
	changes Changes
	saved   chan struct{}
	buffers []*[]byte
}

// Process decides about the inputs, and about held ones whose answers have come. After an error, call Reset.
func (e *Engine) Process(ctx context.Context, raws []Raw) (*Batch, error) {
	jobs, now := make([]job, len(raws)), time.Now()
	if e.Reloaded != nil {
		e.Pipeline = e.Reloaded()
	}
	var failure atomic.Pointer[error]
	parallel(len(jobs), 64, func(_, i int) {
		j, raw := &jobs[i], raws[i]
		j.Raw, j.order = raw, e.read+i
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
	parallel(len(jobs), 16, func(_, i int) { jobs[i].policy.Screen(&jobs[i].in, jobs[i].profile, &e.around) })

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
	return e.collect(workers, entries, mark), nil
}

func (e *Engine) collect(workers []worker, entries []*entry, mark int64) *Batch {
	b := &Batch{store: e.Store}
	if e.Store != nil {
		if b.changes.Mark, b.changes.Spent = mark, e.spent(); b.changes.Spent != nil {
			b.saved = make(chan struct{})
			e.saving = b.saved
		}
	}
	var done []*job
	for _, w := range workers {
		done, b.buffers = append(done, w.done...), append(b.buffers, w.buffers...)
	}
	slices.SortFunc(done, func(a, b *job) int { return a.order - b.order })
	b.Outputs = make([]*Output, len(done))
	for i, j := range done {
		b.Outputs[i] = &j.Output
	}
	for _, s := range entries {
		if len(s.unsaved) > 0 && e.Store != nil {
			b.changes.Chunks = append(b.changes.Chunks, Chunk{s.handle, s.ID, s.UserID, s.firstUnsaved, s.savedSeq, s.unsaved})
		}
		b.changes.Erasures, s.erasures = append(b.changes.Erasures, s.erasures...), nil
		if s.unsaved, s.active, s.loading = nil, false, false; len(s.ahead) == 0 {
			s.ahead, s.replayed = nil, nil
		}
	}
	if e.Store == nil {
		e.eraseLocally(b.changes.Erasures)
	}
	return b
}

// Save writes the batch's new rows. Batches must be saved in order.
func (b *Batch) Save(ctx context.Context) error {
	if b.saved != nil {
		defer close(b.saved)
	}
	if len(b.changes.Chunks)+len(b.changes.Erasures)+len(b.changes.Spent) == 0 {
		return nil
	}
	return b.store.Append(ctx, b.changes)
}

// Release lets later batches use the memory of the records.
func (b *Batch) Release() {
	for _, buffer := range b.buffers {
		buffers.Put(buffer)
	}
	b.buffers, b.Outputs = nil, nil
}

const bufferBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, bufferBytes)) }}

// A worker steps through whole sessions on one goroutine.
type worker struct {
	done    []*job
	buffers []*[]byte
	free    []byte
}

func (w *worker) run(ctx context.Context, e *Engine, s *entry) {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		j := s.queue[0]
		// Whoever has no valid token may neither grow a session's log nor learn that it was erased.
		// An input that an earlier policy took keeps its row, whatever this one says of it.
		if j.turnedAway() && !s.stored(j.Position) {
			j.Erased = j.Erased || s.erased
			w.turnAway(e, j)
			continue
		}
		if j.Erased || s.erased && !erases(j) {
			j.Erased = true
			w.finish(e, j, &pipeline.Session{ID: s.ID}, j.policy.Erased(&j.in))
			continue
		}
		row := s.reuse(j.Position)
		if row == nil {
			if row = e.decide(ctx, s, j); row == nil {
				return
			}
			if s.unsaved = append(s.unsaved, row); len(s.unsaved) == 1 {
				s.firstUnsaved = s.Rows
			}
			if s.replayed != nil {
				s.replayed = append(s.replayed, row)
			}
			s.savedSeq = s.Seq
		}
		s.bytes += rowBytes(row)
		if w.finish(e, j, &s.Session, row); erases(j) && row.Applied() {
			s.erase(j)
		} else if s.erased { // by an erase event that was refused
			s.forget()
		}
		j.Erased = s.erased
	}
	s.queue = nil
}

// turnedAway reports whether an input is bad or has no valid token, and so must leave no mark on its session.
func (j *job) turnedAway() bool { return j.in.Err != nil || j.in.Refusal != "" }

func (w *worker) turnAway(e *Engine, j *job) {
	blank := &pipeline.Session{ID: j.ID}
	row, _ := j.policy.Step(blank, &j.in, &e.around)
	w.finish(e, j, blank, row)
}

func (w *worker) finish(e *Engine, j *job, s *pipeline.Session, row *session.Row) {
	if cap(w.free) < bufferBytes/8 {
		w.buffers = append(w.buffers, buffers.Get().(*[]byte))
		w.free = *w.buffers[len(w.buffers)-1]
	}
	record := pipeline.AppendRecord(w.free, s, row, func() string { return e.Position(j.Raw) })
	j.Record, w.free = record[:len(record):len(record)], record[len(record):]
	j.Row, j.Timings = row, j.in.Timings
	j.UserID, j.Profile, j.Tier = s.Envelope(row)
	if row.Budget > 0 {
		j.ContextTokens = summarize.Tokens(s.Window.Turns)
	}
	w.done = append(w.done, j)
}

// parallel calls work for 0 to n-1, handing each worker a stride of them at a time.
func parallel(n, stride int, work func(worker, i int)) {
	var next atomic.Int64
	run := func(worker int) {
		for from := int(next.Add(int64(stride))) - stride; from < n; from = int(next.Add(int64(stride))) - stride {
			for i := from; i < min(from+stride, n); i++ {
				work(worker, i)
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(runtime.GOMAXPROCS(0), n/stride); worker++ {
		others.Go(func() { run(worker) })
	}
	run(0)
	others.Wait()
}
