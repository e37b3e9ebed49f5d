package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/go-json-experiment/json"

	"weir/internal/event"
	"weir/internal/session"
)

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
