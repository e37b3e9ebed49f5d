package api

import (
	"context"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// An Exported is a stored message with the originals that its user may see.
type Exported struct {
	*session.Row
	Revealed string
}

// Export returns a session and its messages for an access request. A revoked session is still its user's data.
func (r *Restorer) Export(ctx context.Context, id session.ID, actor string) (s *pipeline.Session, messages []Exported, err error) {
	logs, err := r.Store.Load(ctx, []session.ID{id})
	if err != nil {
		return nil, nil, err
	}
	s = engine.Fold(id, logs[0])
	row, report := newRow(s, actor), new(pipeline.Report)
	for _, stored := range logs[0].Rows {
		if stored.Message != "" {
			messages = append(messages, Exported{stored, r.Policy().For(s.ID).Reveal(s, stored, report)})
		}
	}
	row.Target = "export"
	if err := r.finish(ctx, row, report); err != nil {
		return nil, nil, err
	}
	return s, messages, nil
}
