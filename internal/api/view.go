package api

import (
	"slices"

	"weir/internal/pipeline"
	"weir/internal/session"
)

// A view is a session as it was stored at one moment. Its rows are shared, and never change.
type view struct {
	id    session.ID
	rows  []*session.Row
	cache *Cache
	entry *entry
}

// fold returns the session after its first n rows. It is the caller's alone, who must not change it, until release.
func (v *view) fold(n int) (s *pipeline.Session, release func()) {
	c, e := v.cache, v.entry
	c.mu.Lock()
	best := -1
	for i, state := range e.states {
		if state.Rows <= n && (best < 0 || state.Rows > e.states[best].Rows) {
			best = i
		}
	}
	if s = (&pipeline.Session{ID: v.id}); best >= 0 && continues(e.log.Rows, v.rows) {
		s = e.states[best]
		e.states = slices.Delete(e.states, best, best+1)
	}
	c.mu.Unlock()
	for _, row := range v.rows[s.Rows:n] {
		s.Fold(row)
	}
	return s, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if continues(e.log.Rows, v.rows) {
			e.states = slices.Insert(e.states[:min(len(e.states), keptStates-1)], 0, s)
			c.charge(e)
		}
	}
}

// record returns the record that was published for an applied row.
func (v *view) record(i int) []byte {
	s, release := v.fold(i + 1)
	defer release()
	return pipeline.AppendRecord(nil, s, v.rows[i], nil)
}
