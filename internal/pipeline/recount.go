package pipeline

import (
	"weir/internal/event"
	"weir/internal/session"
)

// Recount adds to a meter what this policy charges for the row that was last folded into s.
func (p *Pipeline) Recount(s *Session, row session.Row, meter *Meter) {
	if !row.Applied() {
		return
	}
	if byMinute, _ := p.Metered(s.Tier); byMinute && row.Role == event.User {
		meter.Messages.Add(1)
	}
	row.Findings = nil // spend may add one
	(&step{Pipeline: p, s: s, row: &row, in: &Input{Day: meter}}).spend()
}
