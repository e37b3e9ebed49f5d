// Package engine runs batches of inputs through the pipeline on every core, for both the stream and scan.
//
// It keeps the order within each session, caches sessions, and gives an input that already has a row that row
// again, which is what makes a retry harmless. It leaves publishing and offsets to its caller. An Engine is for
// one goroutine.
package engine

import (
	"cmp"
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
	// Line is its line in a file, where it came from one.
	Line int
}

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
}

// Options configure an Engine.
type Options struct {
	Pipeline *pipeline.Pipeline
	// Store may be nil: sessions then live in memory and are never dropped.
	Store      Store
	CacheBytes int
	Hash       func(tenant, purpose, text string) string
	Knowledge  func(tenant, collection string) *summarize.Knowledge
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
	if e.Store != nil {
		e.cache.limit = e.CacheBytes
	}
}

// A job is one input on its way to being an output.
type job struct {
	Output
	in      pipeline.Input
	order   int
	profile string // the one that it is expected to get
	answers chan pipeline.Answers
}

// A Batch is the outputs of one call of Process. They may be published once it is saved.
type Batch struct {
	// Outputs are in the order of their inputs.
	Outputs []*Output

	store   Store
	chunks  []Chunk
	buffers []*[]byte
}

// Process decides about the inputs, and about held ones whose answers have come. After an error, call Reset.
func (e *Engine) Process(ctx context.Context, raws []Raw) (*Batch, error) {
	jobs, now := make([]job, len(raws)), time.Now()
	parallel(len(jobs), 64, func(_, i int) {
		j, raw := &jobs[i], raws[i]
		j.Raw, j.order = raw, e.read+i
		j.in.Position, j.in.Arrived, j.in.Lag = raw.Position, raw.Published.UnixMilli(), now.Sub(raw.Published)
		e.Pipeline.Parse(&j.in, raw.Key, raw.Value, &e.around)
		j.ID = session.ID{Tenant: j.in.Tenant, Session: j.in.SessionID}
	})
	e.read += len(raws)
	entries, rejects, err := e.gather(ctx, jobs)
	if err != nil {
		return nil, err
	}
	parallel(len(jobs), 16, func(_, i int) { e.Pipeline.Screen(&jobs[i].in, jobs[i].profile, &e.around) })

	workers := make([]worker, runtime.GOMAXPROCS(0))
	for _, j := range rejects {
		row, _ := e.Pipeline.Step(nil, &j.in, &e.around)
		workers[0].finish(e, j, &pipeline.Session{ID: j.ID}, row)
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
	return e.collect(workers, entries), nil
}

func (e *Engine) collect(workers []worker, entries []*entry) *Batch {
	b := &Batch{store: e.Store}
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
			b.chunks = append(b.chunks, Chunk{s.handle, s.ID, s.UserID, s.firstUnsaved, s.savedSeq, s.unsaved})
		}
		if s.unsaved, s.active, s.loading = nil, false, false; len(s.ahead) == 0 {
			s.ahead, s.replayed = nil, nil
		}
	}
	return b
}

// Save writes the batch's new rows. Batches must be saved in order.
func (b *Batch) Save(ctx context.Context) error {
	if len(b.chunks) == 0 {
		return nil
	}
	return b.store.Append(ctx, b.chunks)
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
		w.finish(e, j, &s.Session, row)
	}
	s.queue = nil
}

func (w *worker) finish(e *Engine, j *job, s *pipeline.Session, row *session.Row) {
	if cap(w.free) < bufferBytes/8 {
		w.buffers = append(w.buffers, buffers.Get().(*[]byte))
		w.free = *w.buffers[len(w.buffers)-1]
	}
	record := pipeline.AppendRecord(w.free, s, row, func() string { return e.Position(j.Raw) })
	j.Record, w.free = record[:len(record):len(record)], record[len(record):]
	j.Row, j.Timings = row, j.in.Timings
	j.UserID, j.Profile, j.Tier = cmp.Or(row.UserID, s.UserID), cmp.Or(row.Profile, s.Profile), cmp.Or(row.Tier, s.Tier)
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
