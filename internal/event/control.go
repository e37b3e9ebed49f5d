package event

import (
	"strconv"
	"strings"

	"weir/internal/jsontree"
)

// The controls.
const (
	Handoff    = "handoff"
	Stage      = "stage"
	Constraint = "constraint"
	ResetRisk  = "reset_risk"
	Approval   = "approval"
	Consent    = "consent"
	Revoke     = "revoke"
	Erase      = "erase"
)

// A Control is an event that steers a session and carries no message.
type Control struct {
	Kind string
	// Stage is the task stage that a stage or handoff event enters.
	Stage string
	// Add is the text of a constraint to add, and Remove the ID of one to remove.
	Add, Remove string
	// An approval settles the review of CallID. CallSeq, unless zero, is the event that made the call, since IDs can
	// repeat. Expired marks the denial that stands for no answer.
	CallID, Reviewer  string
	CallSeq           int
	Approved, Expired bool
	// A consent event gives or withdraws it. ConsentID is the caller's name for its proof.
	Granted   bool
	ConsentID string
	// TokenID is the token that a revoke event ends; without one it ends the session.
	TokenID string
	// User says that an erase event is for all of its user's sessions, and not only its own.
	User bool
}

func readControl(root jsontree.Node) (*Control, *Error) {
	if root.Get("role").Set() || root.Get("content").Set() {
		return nil, Errorf("invalid_field", "a control event carries no message")
	}
	c := &Control{Kind: strings.ToLower(root.Get("control").Text()), Add: root.Get("add").Text(), Remove: root.Get("remove").Text()}
	var err *Error
	if c.Stage, err = readID(root.Get("stage")); err != nil {
		return nil, err
	}
	needs := ""
	switch c.Kind {
	case Handoff:
		if root.Get("profile").Text() == "" {
			needs = "profile, the receiving agent's"
		}
	case Stage:
		if c.Stage == "" {
			needs = "stage"
		}
	case Constraint:
		if (c.Add == "") == (c.Remove == "") {
			needs = "either add, a text, or remove, an ID"
		}
	case Approval:
		if err := c.readApproval(root); err != nil {
			return nil, err
		}
	case Consent:
		granted := root.Get("granted").Kind()
		if c.Granted = granted == jsontree.True; !c.Granted && granted != jsontree.False {
			needs = "granted, which is true or false"
		}
		c.ConsentID, err = readID(root.Get("consent_id"))
	case Revoke:
		c.TokenID, err = readID(root.Get("token_id"))
	case Erase:
		scope, named := strings.ToLower(root.Get("scope").Text()), strings.TrimSpace(root.Get("user_id").Text()) != ""
		if c.User = named && scope != "session"; scope != "session" && root.Get("scope").Set() && (scope != "user" || !named) {
			needs = "a scope of session, or of user and a user_id"
		}
	case ResetRisk:
	default:
		return nil, Errorf("unknown_control", "control must be handoff, stage, constraint, reset_risk, approval, consent, revoke or erase")
	}
	if needs != "" {
		return nil, Errorf("invalid_field", "a %s event needs %s", c.Kind, needs)
	} else if err != nil {
		return nil, err
	}
	return c, nil
}

// readApproval takes only true and false, so that "no" or "false" in quotes can never be read as consent.
func (c *Control) readApproval(root jsontree.Node) (err *Error) {
	id, approved, expired, seq := root.Get("call_id"), root.Get("approved"), root.Get("expired"), root.Get("seq")
	c.CallID, c.Approved, c.Expired = id.Text(), approved.Kind() == jsontree.True, expired.Kind() == jsontree.True
	c.CallSeq, _ = strconv.Atoi(seq.Raw())
	switch {
	case c.CallID == "" || !c.Approved && approved.Kind() != jsontree.False:
		return Errorf("invalid_field", "an approval event needs call_id, and approved, which is true or false")
	case expired.Set() && !c.Expired && expired.Kind() != jsontree.False, c.Expired && c.Approved:
		return Errorf("invalid_field", "expired is true or false, and an expired review cannot be approved")
	case seq.Set() && c.CallSeq <= 0:
		return Errorf("invalid_field", "seq is the number in the record that held the call")
	}
	c.Reviewer, err = readID(root.Get("reviewer"))
	return err
}
