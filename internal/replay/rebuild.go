package replay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"weir/internal/detect"
	"weir/internal/engine"
	"weir/internal/jsontree"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// Seqs hold a seq for each of some sessions.
type Seqs map[session.ID]int

// Rebuild writes the rows that the store lacks, and returns how many that was, and the last seq that each session
// has in the range. Running it again is harmless.
func (t *Topic) Rebuild(ctx context.Context) (rebuilt int, last Seqs, err error) {
	options, last := t.Engine, Seqs{}
	options.Store = t.Store
	e := engine.New(options)
	note := func(id session.ID, row *session.Row) {
		if row != nil && row.Applied() {
			last[id] = max(last[id], row.Seq)
		}
	}
	err = t.history().each(ctx, t.Read, func(inputs []input) error {
		// An input that its session has passed is never decided again, even if it was turned away and left no row.
		inputs = slices.DeleteFunc(inputs, func(in input) bool {
			note(in.id, in.at[in.Position])
			return in.passed(in.Position) || t.expired(in.Published)
		})
		outputs, err := process(ctx, e, inputs)
		for i, o := range outputs {
			if !o.Erased && o.Row.Applied() {
				rebuilt++
				note(inputs[i].id, o.Row)
			}
		}
		return err
	})
	return rebuilt, last, err
}

// A Mismatch is a session whose rows are not what its readers were told.
type Mismatch struct {
	session.ID
	UserID string
	// Seq is where they first differ.
	Seq int
}

// A published is what is compared of a record.
type published struct {
	root jsontree.Node
	id   session.ID
	user string
	seq  int // zero unless the event was applied
}

func readRecord(raw engine.Raw) published {
	root := jsontree.Embedded(string(raw.Value))
	text := func(key string) string { return strings.Clone(root.Get(key).Text()) }
	r := published{root: root, id: session.ID{Tenant: text("tenant"), Session: text("session_id")}, user: text("user_id")}
	if root.Get("decision").Text() != string(session.Duplicate) {
		r.seq, _ = strconv.Atoi(root.Get("seq").Raw())
	}
	return r
}

// matches reports whether a row says what the record did. The same masked text of the same event means that each of
// its placeholders stands for the same value.
func (r published) matches(row *session.Row) bool {
	var calls []Call
	for call := range r.root.Get("tool_calls").Children() {
		calls = append(calls, Call{ID: call.Get("id").Text(), Decision: session.Decision(call.Get("decision").Text())})
	}
	return row != nil && r.root.Get("event_id").Text() == pipeline.EventID(row) && r.root.Get("decision").Text() == string(row.Decision) &&
		r.root.Get("message").Raw() == row.Message && sameCalls(calls, outcomeOf(row).Calls)
}

// Verify compares records with their rows. A session must also have a record for its seq in last, if it has any.
// Sessions that are revoked are compared too.
func (t *Topic) Verify(ctx context.Context, records Batches, last Seqs) (verified int, mismatches map[session.ID]Mismatch, err error) {
	h, reached := t.history(), map[session.ID]Mismatch{}
	mismatches = map[session.ID]Mismatch{}
	for raws, err := range records {
		if err != nil {
			return 0, nil, err
		}
		var list []published
		var ids []session.ID
		var subjects []engine.Subject
		for _, raw := range raws {
			if r := readRecord(raw); r.id.Session != "" && !t.expired(raw.Published) {
				list, ids, subjects = append(list, r), append(ids, r.id), append(subjects, subjectsOf(r.id, r.user)...)
			}
		}
		pasts, err := h.fetch(ctx, ids)
		if err != nil {
			return 0, nil, err
		}
		// After the rows, so that a session that is erased in between is not taken for lost.
		bans, _, err := t.Store.Bans(ctx, func() []engine.Subject { return subjects })
		if err != nil {
			return 0, nil, err
		}
		for _, r := range list {
			p := pasts[r.id]
			if bans.Has(engine.OfSession, r.id.Tenant, r.id.Session) || len(p.rows) == 0 && bans.Has(engine.OfUser, r.id.Tenant, r.user) {
				delete(mismatches, r.id) // its earlier records need not have named the user
				continue
			}
			if last[r.id] > 0 {
				reached[r.id] = Mismatch{ID: r.id, UserID: p.owner, Seq: max(reached[r.id].Seq, r.seq+1)}
			}
			if _, known := mismatches[r.id]; r.seq == 0 || known {
				continue
			} else if r.matches(p.applied[r.seq]) {
				verified++
			} else {
				mismatches[r.id] = Mismatch{r.id, r.user, r.seq}
			}
		}
	}
	for id, m := range reached {
		if _, known := mismatches[id]; !known && m.Seq <= last[id] {
			mismatches[id] = m
		}
	}
	return verified, mismatches, nil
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

// Revoked reports whether a session is.
func (t *Topic) Revoked(ctx context.Context, id session.ID) (bool, error) {
	logs, err := t.Store.Load(ctx, []session.ID{id})
	return err == nil && engine.Fold(id, logs[0]).Ended, err
}
