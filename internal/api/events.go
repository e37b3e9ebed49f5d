package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/event"
	"weir/internal/jsontree"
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

// rightFor returns the right that an event needs. A control that is not named here is an operator's.
func rightFor(c *event.Control) string {
	switch {
	case c == nil || c.Kind == event.Handoff || c.Kind == event.Stage || c.Kind == event.Consent:
		return mayPublish
	case c.Kind == event.Erase:
		return mayErase
	}
	return mayReview
}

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

// bind returns an event in the token's tenant, which it adds to one that names none. It refuses an event that would
// count for any other, if only as a reject.
func (c *caller) bind(value []byte) ([]byte, error) {
	if c.Tenant == "" {
		return value, nil
	}
	e, fault := event.Parse(nil, value, len(value))
	if e.Tenant == c.Tenant {
		return value, nil
	} else if e.Tenant != "" {
		return nil, errWrongTenant
	}
	text := string(value)
	if root := jsontree.Embedded(text); slices.Contains([]string{"null", `""`}, root.Get("tenant").Raw()) {
		text = root.Filter(func(member jsontree.Node) bool { return member.Key() != "tenant" })
	}
	value = []byte(strings.Replace(text, "{", `{"tenant":`+jsontree.Quote(c.Tenant)+",", 1))
	if e, _ = event.Parse(nil, value, len(value)); e.Tenant == c.Tenant {
		return value, nil
	} else if fault != nil {
		return nil, invalid(fault.Error())
	}
	return nil, invalid("name the token's tenant in the event")
}

// operate returns an operator's control as an event of Weir's own, for the partition that its session is on. That
// skips the JWT, so it is written anew with only the control's fields: a profile or an owner cannot ride along. With
// errNoSession, the event is still good.
func (b *Backend) operate(ctx context.Context, c *caller, e event.Event) (Event, error) {
	k := e.Control
	members := map[string]any{"session_id": e.SessionID, "tenant": e.Tenant, "event_id": cmp.Or(e.EventID, rand.Text()), "control": k.Kind}
	switch k.Kind {
	case event.Approval:
		members["call_id"], members["approved"], members["reviewer"] = k.CallID, k.Approved, strings.TrimSuffix(c.name+"/"+k.Reviewer, "/")
		if members["expired"] = k.Expired; k.CallSeq != 0 {
			members["seq"] = k.CallSeq
		}
	case event.Erase:
		if members["user_id"] = e.UserID; !k.User {
			members["scope"] = "session"
		}
	case event.Constraint:
		members["add"], members["remove"] = k.Add, k.Remove
	case event.Revoke:
		members["token_id"] = k.TokenID
	}
	value, err := json.Marshal(members, lenient, json.Deterministic(true))
	if err != nil {
		return Event{}, err
	}
	out := Event{Value: value, Own: true}
	v, err := b.Sessions.open(ctx, session.ID{Tenant: e.Tenant, Session: e.SessionID})
	if err == nil {
		out.Partition = new(v.rows[len(v.rows)-1].Partition)
	}
	return out, err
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
