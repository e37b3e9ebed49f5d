package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/summarize/constraint"
)

// control applies a control event, and reports whether it is now the model's turn.
func (t *step) control() (turn bool, err *event.Error) {
	c, row := t.in.Control, t.row
	row.Control, row.Stage = c.Kind, c.Stage
	switch c.Kind {
	case event.Handoff:
		row.Format = cmp.Or(row.Format, t.profile.Format)
		t.stubOpenCalls()
		notice := "[This conversation has been handed over to you. Go on from here.]"
		row.Turns = append(row.Turns, t.profile.counter.Say(event.User, notice, 0))
		return true, nil
	case event.Approval:
		return t.settleReview()
	case event.Consent, event.Revoke, event.Erase:
		t.accessControl()
	case event.ResetRisk:
		row.Risk, row.RiskChanged = 0, true
	case event.Constraint:
		if c.Add != "" {
			return false, t.addConstraint(c.Add)
		}
		active := t.s.Constraints.Active
		i := slices.IndexFunc(active, func(k session.Constraint) bool { return k.ID() == c.Remove })
		if i < 0 {
			return false, event.Errorf("unknown_constraint", "the session has no active constraint with this ID")
		}
		row.Retired = []session.Retirement{{Seq: active[i].Seq, N: active[i].N, Status: session.Removed}}
	}
	return false, nil
}

// addConstraint screens an operator's text as a user's message would be, since it reaches the model and Postgres.
func (t *step) addConstraint(text string) *event.Error {
	const longest = 1000 // bytes
	if len(text) > longest || strings.TrimSpace(text) == "" {
		return event.Errorf("invalid_field", "a constraint is a text of 1 to %d bytes", longest)
	}
	in := &Input{Event: event.Event{Envelope: t.in.Envelope}}
	in.Message, _ = event.ReadMessage(event.Compose(event.User, text))
	t.Screen(in, t.profile.name, t.Surroundings)
	t.in = in
	t.findKnownValues()
	if t.verdict() == session.Block {
		return event.Errorf("invalid_field", "the constraint's text would be blocked as a user's message")
	}
	masked, err := event.ReadMessage(t.rewrite())
	if err != nil {
		return err
	}
	statement := constraint.Statement{Text: masked.Text(), Kind: "instruction", Score: 1}
	if found := constraint.Extract(detect.NewText(statement.Text), nil); len(found) > 0 {
		statement.Kind = found[0].Kind
	}
	t.s.ledger.Record(t.row, t.s.Constraints.Active, []constraint.Statement{statement}, t.constraintLimit())
	return nil
}
