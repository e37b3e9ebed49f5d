package engine

import (
	"context"
	"slices"
	"sync"
)

// A Batch is the outputs of one call of Process. They may be published once it is saved.
type Batch struct {
	// Outputs are in the order of their inputs.
	Outputs []*Output

	store   Store
	changes Changes
	saved   chan struct{}
	buffers []*[]byte
	jobs    *[]job // nil if one of them is held
}

func (e *Engine) collect(workers []worker, entries []*entry, jobs *[]job, mark int64) *Batch {
	b := &Batch{store: e.Store, jobs: jobs}
	if e.Store != nil {
		if b.changes.Mark, b.changes.Spent = mark, e.spent(); b.changes.Spent != nil {
			b.saved = make(chan struct{})
			e.saving = b.saved
		}
	}
	var late []*job
	for _, w := range workers {
		late, b.buffers = append(late, w.late...), append(b.buffers, w.buffers...)
	}
	slices.SortFunc(late, func(a, b *job) int { return a.order - b.order })
	b.Outputs = make([]*Output, 0, len(late)+len(*jobs))
	for _, j := range late {
		b.Outputs = append(b.Outputs, &j.Output)
	}
	for i := range *jobs {
		if j := &(*jobs)[i]; j.Row != nil {
			b.Outputs = append(b.Outputs, &j.Output)
		} else {
			j.held, b.jobs = true, nil
		}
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

// Release lets later batches use the memory of the outputs and their records.
func (b *Batch) Release() {
	for _, buffer := range b.buffers {
		buffers.Put(buffer)
	}
	if b.jobs != nil {
		clear(*b.jobs)
		jobLists.Put(b.jobs)
	}
	b.buffers, b.jobs, b.Outputs = nil, nil, nil
}

var jobLists = sync.Pool{New: func() any { return new([]job) }}
