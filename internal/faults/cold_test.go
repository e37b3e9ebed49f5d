//go:build linux

package faults

import (
	"path/filepath"
	"testing"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/wire"
)

// The model never leaves memory, and a fault makes an instance fold a session from its rows at any point.
func TestASessionGoesOnFromItsRowsAsItWouldHaveInMemory(t *testing.T) {
	p := must(loadPolicy(filepath.Join(t.TempDir(), "weir.yaml"), 0))
	around := &pipeline.Surroundings{Hash: hash, Clock: func() time.Duration { return 0 }}
	for n := range 400 {
		var log engine.Log
		warm := &pipeline.Session{ID: idOf(n)}
		for turn, e := range script(1, n) {
			step := func(s *pipeline.Session) *session.Row {
				in := &pipeline.Input{Position: session.Position{Offset: int64(turn)}, Arrived: 1.7e12}
				p.Parse(in, nil, e.value, around)
				row, _ := p.Step(s, in, around)
				return row
			}
			want, got := encode(step(warm)), new(session.Row)
			must(wire.Read(encode(step(engine.Fold(warm.ID, log))), got))
			if encode(got) != want {
				t.Errorf("%s, turn %d, %s", warm.ID.Session, turn, difference(got, want))
				break
			}
			log.Rows = append(log.Rows, got)
		}
	}
}
