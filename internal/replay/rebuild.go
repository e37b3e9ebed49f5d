package replay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"weir/internal/detect"
	"weir/internal/engine"
	"weir/internal/session"
)

// Seqs hold a seq for each of some sessions.
type Seqs map[session.ID]int

// Rebuild writes the rows that a verdict on the records found lacking. It returns how many that was, and the last seq
// that each session has in the range. Running it again is harmless.
//
// It leaves a whole session alone: an input of its that has no row was turned away, and another config might take it.
func (t *Topic) Rebuild(ctx context.Context, before Verdict) (rebuilt int, last Seqs, err error) {
	options, last := t.Engine, Seqs{}
	options.Store, options.CacheBytes = t.Store, t.share()
	e := engine.New(options)
	err = t.history(func(*session.Row) bool { return false }).each(ctx, t.Read, func(inputs []input) error {
		// An input that its session has passed is never decided again, even if it was turned away and left no row.
		inputs = slices.DeleteFunc(inputs, func(in input) bool {
			if b := in.briefs[in.Position]; b != nil && b.applied {
				last[in.id] = max(last[in.id], b.seq)
			}
			return before.whole(in.id) || in.passed(in.Position) || t.expired(in.Published)
		})
		outputs, err := process(ctx, e, inputs)
		for i, o := range outputs {
			if !o.Erased && o.Row.Applied() {
				rebuilt++
				last[inputs[i].id] = max(last[inputs[i].id], o.Row.Seq)
			}
		}
		return err
	})
	return rebuilt, last, err
}

// Revoke ends a session, so that it restores nothing and takes no more events. Its rows stay for export and erasure.
func (t *Topic) Revoke(ctx context.Context, m Mismatch) error {
	_, mark, err := t.Store.Bans(ctx, func() []engine.Subject { return nil })
	if err != nil {
		return err
	}
	logs, err := t.Store.Load(ctx, []session.ID{m.ID})
	if err != nil {
		return err
	}
	s := engine.Fold(m.ID, logs[0])
	if s.Ended {
		return nil
	}
	row := &session.Row{
		Grant: session.Grant{Refused: true, Ends: true}, Time: time.Now().UnixMilli(), Decision: session.Block,
		Findings: []session.Finding{{Finding: detect.Finding{Kind: detect.KindPolicy, Type: "session_revoked", Rule: "policy.session_revoked", Score: 1}}},
	}
	chunk := engine.Chunk{Handle: logs[0].Handle, ID: m.ID, UserID: cmp.Or(s.UserID, m.UserID), First: s.Rows + 1, Seq: s.Seq, Rows: []*session.Row{row}}
	return t.Store.Append(ctx, engine.Changes{Chunks: []engine.Chunk{chunk}, Mark: mark})
}
