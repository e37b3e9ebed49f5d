package summarize

import (
	"slices"
	"strings"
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

func TestAMessageEndsWhatItGoesBackOnAndNothingElse(t *testing.T) {
	// A message that should not be left at the end starts with "-".
	for _, script := range []string{
		"-The cabinets have to be oak. | We saw the samples and we're going with walnut instead.",
		"-The warehouse must stay below 18 degrees. | It must stay below 12 degrees.",
		"-No music in the video, it must be quiet. | It feels empty, please add some music.",
		"-The essay must cite ten sources. | -The professor scrapped that rule.",
		"-The hotel must have a pool. | The report must be a PDF. | -We're all adults, so forget about the pool.",
		"-每份稿子都必须经过审批。 | -主管离职了，这条作废。",
		"-合同期不能超过两年。 | 有这个折扣的话，签三年也没问题。",
		"The cabinets have to be oak. | The countertop has to be granite.",
		"The report must be a PDF. | Actually, one more thing: it must have page numbers.",
		"初稿必须周一交。 | 终稿必须周五交。",
		"The cabinets have to be oak. | -Would walnut be better instead?",
		"I'm allergic to peanuts. | -I take that back.",
		"Book the Tuesday slot. | No onions. | Use metric. | -OK. | -Good. | -Thanks. | -Hello. | Make it Sunday instead.",
	} {
		state, ledger := new(session.State), new(Ledger)
		var got, want []string
		for i, message := range strings.Split(script, " | ") {
			message, gone := strings.CutPrefix(message, "-")
			if !gone {
				want = append(want, message)
			}
			row, text := &session.Row{Seq: 1 + 2*i, Decision: session.Allow}, detect.NewText(message)
			ledger.Read(row, state.Constraints.Active, text, constraint.Extract(text, nil), 100)
			state.Fold(row)
		}
		for _, c := range state.Constraints.Active {
			got = append(got, c.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\nleft %q", script, got)
		}
	}
}

func BenchmarkReadingAnOrdinaryMessage(b *testing.B) {
	active, ledger := []session.Constraint{{Seq: 1, N: 1, Text: "Mornings only.", Kind: constraint.KindPreference}}, new(Ledger)
	text, row := detect.NewText("Hi, I ordered a kettle last week and it has not arrived."), &session.Row{Seq: 3}
	for b.Loop() {
		ledger.Read(row, active, text, constraint.Extract(text, nil), 100)
	}
}
