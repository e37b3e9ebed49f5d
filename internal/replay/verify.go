package replay

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Verdict is how the store compares with published records.
type Verdict struct {
	// Verified counts the records that match their rows.
	Verified   int
	Mismatches map[session.ID]Mismatch
	// Behind says that the store has lost something.
	Behind bool
	// lacking has each session with a record, and whether the store lacks a row for any.
	lacking map[session.ID]bool
}

// whole reports whether the store is known to have all of a session. A row is stored before its record is published,
// so one that has the rows of all the records has those of any older ones too.
func (v Verdict) whole(id session.ID) bool {
	lacks, seen := v.lacking[id]
	return seen && !lacks || !v.Behind && v.Verified > 0
}

// A Mismatch is a session whose rows are not what its readers were told.
type Mismatch struct {
	session.ID
	UserID string
	// Seq is where they first differ.
	Seq int
	// Revoked says that the session is already.
	Revoked bool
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

// answers reports whether a record that turned an input away is about a row's input.
func (r published) answers(row *session.Row) bool {
	if at := r.root.Get("error").Get("position"); at.Set() {
		return at.Get("partition").Raw() == strconv.Itoa(int(row.Partition)) && at.Get("offset").Raw() == strconv.FormatInt(row.Offset, 10)
	}
	return r.root.Get("decision").Text() != string(session.Duplicate) && r.root.Get("event_id").Text() == pipeline.EventID(row)
}

// lostFrom reports whether a session lacks the record's row. Of the rows with no seq, only a refused fingerprint's
// matters, since it may have ended the session.
func (r published) lostFrom(p *past) bool {
	if control := r.root.Get("control").Text(); p.ended && control != event.Erase && control != event.Revoke {
		return false // it would take nothing else
	} else if r.seq > 0 {
		return p.applied(r.seq) == nil
	}
	for finding := range r.root.Get("findings").Children() {
		if finding.Get("type").Text() == "wrong_fingerprint" {
			return !slices.ContainsFunc(p.rows, func(row *session.Row) bool { return row.Refused && r.answers(row) })
		}
	}
	return false
}

// Verify compares records with their rows. A session's records must also reach its seq in last. Sessions that are
// revoked are compared too.
func (t *Topic) Verify(ctx context.Context, records Batches, last Seqs) (Verdict, error) {
	v := Verdict{Mismatches: map[session.ID]Mismatch{}, lacking: map[session.ID]bool{}}
	h, reached := t.history(func(*session.Row) bool { return true }), map[session.ID]Mismatch{}
	for raws, err := range records {
		if err != nil {
			return Verdict{}, err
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
			return Verdict{}, err
		}
		// After the rows, so that a session that is erased in between is not taken for lost.
		bans, _, err := t.Store.Bans(ctx, func() []engine.Subject { return subjects })
		if err != nil {
			return Verdict{}, err
		}
		for _, r := range list {
			p := pasts[r.id]
			if bans.Has(engine.OfSession, r.id.Tenant, r.id.Session) {
				delete(v.Mismatches, r.id)
				continue
			}
			lost := r.lostFrom(p)
			v.lacking[r.id], v.Behind = v.lacking[r.id] || lost, v.Behind || lost
			if len(p.rows) == 0 && bans.Has(engine.OfUser, r.id.Tenant, r.user) {
				delete(v.Mismatches, r.id) // its earlier records need not have named the user
				continue
			}
			// A record with no seq may be all that the topic has kept of a session, so it counts only against its own input.
			if final := p.applied(last[r.id]); final != nil && (r.seq > 0 || r.answers(final)) {
				reached[r.id] = Mismatch{r.id, p.owner, max(reached[r.id].Seq, r.seq+1), p.ended}
			}
			if _, known := v.Mismatches[r.id]; known || r.seq == 0 && !lost {
				continue
			} else if r.matches(p.applied(r.seq)) {
				v.Verified++
			} else {
				v.Mismatches[r.id] = Mismatch{r.id, r.user, r.seq, p.ended}
			}
		}
	}
	for id, m := range reached {
		if _, known := v.Mismatches[id]; !known && m.Seq <= last[id] {
			v.Mismatches[id] = m
		}
	}
	return v, nil
}
