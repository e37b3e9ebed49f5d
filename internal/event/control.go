package event

import (
	"strings"

	"weir/internal/jsontree"
)

// The controls.
const (
	Handoff    = "handoff"
	Stage      = "stage"
	Constraint = "constraint"
	ResetRisk  = "reset_risk"
)

// A Control is an event that steers a session and carries no message.
type Control struct {
	Kind string
	// Stage is the task stage that a stage or handoff event enters.
	Stage string
	// Add is the text of a constraint to add, and Remove the ID of one to remove.
	Add, Remove string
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
	case ResetRisk:
	default:
		return nil, Errorf("unknown_control", "control must be handoff, stage, constraint or reset_risk")
	}
	if needs != "" {
		return nil, Errorf("invalid_field", "a %s event needs %s", c.Kind, needs)
	}
	return c, nil
}
