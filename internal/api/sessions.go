package api

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"

	"weir/internal/event"
	"weir/internal/explain"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// openSession returns the session that a request's path and tenant name, and its other parameters.
func (b *Backend) openSession(r *http.Request, parameters ...string) (*view, query, error) {
	q, err := queryOf(r, append(parameters, "tenant")...)
	if err != nil {
		return nil, nil, err
	}
	id := idOf(r.PathValue("id"))
	tenant, err := callerOf(r).tenant(idOf(q["tenant"]))
	if err := cmp.Or(err, checkIDs(id, tenant)); err != nil {
		return nil, nil, err
	}
	v, err := b.Sessions.open(r.Context(), session.ID{Tenant: string(tenant), Session: string(id)})
	return v, q, err
}

func (b *Backend) serveTimeline(w http.ResponseWriter, r *http.Request) error {
	v, q, err := b.openSession(r, "after", "seq", "limit")
	if err != nil {
		return err
	}
	after, afterErr := q.number("after", 0, math.MaxInt32)
	seq, seqErr := q.number("seq", 0, math.MaxInt32)
	limit, limitErr := q.number("limit", 1, explain.MaxLimit)
	if err := cmp.Or(afterErr, seqErr, limitErr); err != nil {
		return err
	}
	return answer(w, explain.Session(v.id, v.rows, explain.Page{After: after, Seq: seq, Limit: limit}))
}

func (b *Backend) serveContext(w http.ResponseWriter, r *http.Request) error {
	v, _, err := b.openSession(r)
	if err != nil {
		return err
	}
	current := true
	for i, row := range slices.Backward(v.rows) {
		if row.Budget == 0 {
			current = current && len(row.Turns) == 0
			continue
		}
		record, err := membersOf(v.record(i))
		if err != nil {
			return err
		}
		return answerRaw(w, fmt.Appendf(nil, `{"session_id":%s,"tenant":%s,"seq":%d,"current":%t,"context":%s}`,
			jsontree.Quote(v.id.Session), jsontree.Quote(v.id.Tenant), row.Seq, current, []byte(record["context"])))
	}
	return &Error{http.StatusNotFound, "no_context", "it has not been the model's turn in this session yet"}
}

// A Constraint is one of a session's, active or ended.
type Constraint struct {
	ID     string `json:"id"`
	Seq    int    `json:"seq"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
	Text   string `json:"text"`
}

func (b *Backend) serveConstraints(w http.ResponseWriter, r *http.Request) error {
	v, _, err := b.openSession(r)
	if err != nil {
		return err
	}
	list, err := b.Constraints(r.Context(), v.id)
	if err != nil {
		return err
	}
	return answer(w, map[string]any{"constraints": list})
}

func (b *Backend) explainEvent(w http.ResponseWriter, r *http.Request) error {
	v, _, err := b.openSession(r)
	if err != nil {
		return err
	}
	seq, err := query{"seq": r.PathValue("seq")}.number("seq", 1, math.MaxInt32)
	if err != nil {
		return err
	}
	explanation, err := explain.Event(v.id, v.rows, explain.Selector{Seq: seq})
	if err != nil {
		return &Error{http.StatusNotFound, "unknown_event", err.Error()}
	}
	return answer(w, explanation)
}

func (b *Backend) explainText(w http.ResponseWriter, r *http.Request) error {
	var paste explain.Paste
	if err := readJSON(r, &paste, "send a JSON object with text; it may have role and profile"); err != nil {
		return err
	}
	explanation, err := explain.Text(b.Policy(), paste)
	if fault, ok := errors.AsType[*event.Error](err); ok && fault.Code == "too_large" {
		return overLimit(fault.Message)
	} else if err != nil {
		return invalid(err.Error())
	}
	return answer(w, explanation)
}
