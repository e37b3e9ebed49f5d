package api

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/event"
	"weir/internal/session"
)

// A review is a call that waits for a person.
type review struct {
	SessionID  string         `json:"session_id"`
	Tenant     string         `json:"tenant,omitzero"`
	UserID     string         `json:"user_id,omitzero"`
	CallID     string         `json:"call_id"`
	Seq        int            `json:"seq"`
	Name       string         `json:"name"`
	Arguments  jsontext.Value `json:"arguments"`
	Reason     string         `json:"reason"`
	Confidence float32        `json:"confidence"`
	ExpiresAt  time.Time      `json:"expires_at"`
}

func (b *Backend) serveReviews(w http.ResponseWriter, r *http.Request) error {
	const usual, most, pageBytes = 100, 500, 8 << 20
	q, err := queryOf(r, "tenant", "session_id", "limit")
	if err != nil {
		return err
	}
	limit, limitErr := q.number("limit", 1, most)
	tenant, tenantErr := callerOf(r).tenants(q.id("tenant"))
	if err := cmp.Or(limitErr, tenantErr, checkIDs(idOf(q["tenant"]), idOf(q["session_id"]))); err != nil {
		return err
	}
	var queue struct {
		Reviews []review `json:"reviews"`
		More    bool     `json:"more"`
	}
	bytes := 0
	err = b.EachReview(r.Context(), tenant, string(idOf(q["session_id"])), func(id session.ID, callID string, seq int) (settled, more bool, err error) {
		v, err := b.Sessions.open(r.Context(), id)
		if errors.Is(err, errNoSession) {
			return false, true, nil
		} else if err != nil {
			return false, false, err
		}
		s, release := v.fold(len(v.rows))
		defer release()
		i := slices.IndexFunc(s.Open, func(c session.Call) bool { return c.ID == callID && c.Seq == seq && c.Decision == session.Review })
		if i < 0 || s.Ended || s.Open[i].Expires < time.Now().UnixMilli() {
			return i < 0, true, nil
		}
		if queue.More = len(queue.Reviews) == cmp.Or(limit, usual) || bytes > pageBytes; !queue.More {
			c := s.Open[i]
			queue.Reviews, bytes = append(queue.Reviews, review{
				id.Session, id.Tenant, s.UserID, c.ID, c.Seq, c.Name, jsontext.Value(c.Arguments), c.Reason, c.Confidence, time.UnixMilli(c.Expires).UTC(),
			}), bytes+len(c.Arguments)
		}
		return false, !queue.More, nil
	})
	if err != nil {
		return err
	}
	return answer(w, queue)
}

func (b *Backend) serveApproval(w http.ResponseWriter, r *http.Request) error {
	const usage = "send a JSON object with session_id, call_id, and approved, which is true or false; it may have tenant, seq, event_id and reviewer"
	var in struct {
		SessionID ID     `json:"session_id"`
		Tenant    ID     `json:"tenant"`
		EventID   ID     `json:"event_id"`
		Reviewer  ID     `json:"reviewer"`
		CallID    string `json:"call_id"`
		Seq       int    `json:"seq"`
		Approved  *bool  `json:"approved"`
	}
	if err := readJSON(r, &in, usage); err != nil {
		return err
	} else if in.SessionID == "" || in.CallID == "" || in.Approved == nil || in.Seq < 0 {
		return invalid(usage)
	}
	c := callerOf(r)
	tenant, err := c.tenant(in.Tenant)
	if err := cmp.Or(err, checkIDs(in.SessionID, in.Tenant, in.EventID, ID(c.name)+"/"+in.Reviewer)); err != nil {
		return err
	}
	id := session.ID{Tenant: string(tenant), Session: string(in.SessionID)}
	out, err := b.operate(r.Context(), c, event.Event{
		Envelope: event.Envelope{SessionID: id.Session, Tenant: id.Tenant, EventID: string(in.EventID)},
		Control:  &event.Control{Kind: event.Approval, CallID: in.CallID, CallSeq: in.Seq, Approved: *in.Approved, Reviewer: string(in.Reviewer)},
	})
	if err != nil {
		return err
	}
	record, err := b.exchange(r, id, out)
	if err != nil {
		return err
	}
	return c.answerRecord(w, record)
}
