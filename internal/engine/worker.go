package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/summarize"
)

const bufferBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, bufferBytes)) }}

// A worker steps through whole sessions on one goroutine.
type worker struct {
	late    []*job // finished now, from earlier batches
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
	if j.held {
		w.late = append(w.late, j)
	}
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
