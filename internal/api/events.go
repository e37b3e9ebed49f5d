package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/event"
	"weir/internal/session"
)

// An Event is one to publish.
type Event struct {
	SessionID string
	Value     []byte
	// Partition is nil for the one that the session's ID gives.
	Partition *int32
	// Own says that it is signed as Weir's, and so needs no Token.
	Own                                         bool
	Token, Fingerprint, TraceParent, TraceState string
}

// ErrUnanswered is for Exchange to return when an event may have been published, and its record did not come.
var ErrUnanswered = &Error{http.StatusGatewayTimeout, "timeout",
	"no record came in time (api.timeout); the event may still be processed, and it is safe to retry with the same event_id"}

func (b *Backend) serveEvent(w http.ResponseWriter, r *http.Request) error {
	c := callerOf(r)
	q, err := queryOf(r, "duplicate")
	if err != nil {
		return err
	} else if len(q) > 0 && q["duplicate"] != "first" {
		return invalid("duplicate takes only the value first")
	}
	value, err := readBody(r)
	if err != nil {
		return err
	} else if value, err = c.bind(value); err != nil {
		return err
	}
	// It is read as the processor will read it, so that no spelling or wrapping can hide a control.
	e, fault := event.Parse(nil, value, len(value))
	id, right := session.ID{Tenant: e.Tenant, Session: e.SessionID}, rightFor(e.Control)
	if fault != nil && !c.may(mayPublish) {
		return invalid(fault.Error())
	} else if err := c.need(right); err != nil {
		return err
	}
	out := Event{Value: value, Token: r.Header.Get("Weir-Event-Token"), Fingerprint: r.Header.Get("Weir-Fingerprint")}
	if right != mayPublish {
		if out, err = b.operate(r.Context(), c, e); err != nil && !errors.Is(err, errNoSession) {
			return err
		}
	}
	record, err := b.exchange(r, id, out)
	if err != nil {
		return err
	}
	if len(q) > 0 && c.may(mayPublish, mayRead) {
		if record, err = b.firstOf(r.Context(), w, id, record); err != nil {
			return err
		}
	}
	return c.answerRecord(w, record)
}

func (b *Backend) exchange(r *http.Request, id session.ID, e Event) ([]byte, error) {
	e.SessionID, e.TraceParent, e.TraceState = id.Session, r.Header.Get("Traceparent"), strings.Join(r.Header.Values("Tracestate"), ",")
	if limit := b.Policy().For(id).EventBytes; len(e.Value) > limit {
		return nil, overLimit(fmt.Sprintf("the event is over the limit of %d bytes (limits.event_bytes)", limit))
	} else if len(e.Value)+len(e.Token)+len(e.Fingerprint)+len(e.TraceParent)+len(e.TraceState) > b.EventBytes {
		return nil, overLimit(fmt.Sprintf("the event and its headers are over the %d bytes that the topic takes (max.message.bytes)", b.EventBytes))
	}
	return b.Exchange(r.Context(), e)
}

// firstOf returns, for a duplicate's record, that of the event which it repeats.
func (b *Backend) firstOf(ctx context.Context, w http.ResponseWriter, id session.ID, record []byte) ([]byte, error) {
	var head struct {
		Seq      int              `json:"seq"`
		Decision session.Decision `json:"decision"`
	}
	if !bytes.HasSuffix(record, []byte(`"duplicate"}`)) || json.Unmarshal(record, &head, lenient) != nil || head.Decision != session.Duplicate {
		return record, nil
	}
	v, err := b.Sessions.open(ctx, id)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(v.rows, func(row *session.Row) bool { return row.Seq == head.Seq && row.Applied() })
	if i < 0 {
		return nil, errNoSession
	}
	w.Header().Set("Weir-Duplicate", "true")
	return v.record(i), nil
}

// answerRecord keeps the context, which is the whole conversation, from a token that may only review or erase.
func (c *caller) answerRecord(w http.ResponseWriter, record []byte) error {
	if c.may(mayPublish, mayRead) {
		return answerRaw(w, record)
	}
	members, err := membersOf(record)
	if err != nil {
		return err
	}
	delete(members, "context")
	return answer(w, members)
}

func membersOf(record []byte) (members map[string]jsontext.Value, err error) {
	if json.Unmarshal(record, &members, lenient) != nil {
		return nil, errors.New("a record is not a JSON object")
	}
	return members, nil
}
