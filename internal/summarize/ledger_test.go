package summarize

import (
	"testing"

	"weir/internal/detect"
	"weir/internal/session"
	"weir/internal/summarize/constraint"
)

func TestADistantConstraintEndsOnlyByAStatementAboutIt(t *testing.T) {
	for _, c := range []struct {
		earlier, later string
		ends           bool
	}{
		{"Mornings only.", "Actually, evenings only.", true},
		{"My budget is $500.", "My budget is $800 now.", true},
		{"必须周五前送到", "改成必须周三前送到", true},
		{"My budget is $500.", "Forget the budget.", true},
		{"The lease must be signed by Friday.", "I need a train that must arrive by Tuesday.", false},
	} {
		state, ledger := new(session.State), new(Ledger)
		var row *session.Row
		for i, text := range []string{c.earlier, "I'm allergic to latex.", c.later} {
			row = &session.Row{Seq: 1 + 20*i, Decision: session.Allow}
			ledger.Record(row, state.Constraints.Active, constraint.Extract(detect.NewText(text), func([]detect.Token) float32 { return 1 }), 100)
			state.Fold(row)
		}
		if ended := len(row.Retired) == 1 && row.Retired[0].Seq == 1; ended != c.ends {
			t.Errorf("%q, then %q: retired %v", c.earlier, c.later, row.Retired)
		}
	}
}
