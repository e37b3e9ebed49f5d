// Package explain turns stored rows into what a person reads: a session's timeline, the reasons for one decision,
// and the context that the model saw.
//
// It is pure, and reads only the masked side of a row: nothing here looks at the vault, so a stored event's
// explanation cannot reveal an original. Its results are ready to show, with no offsets left to work out.
package explain

import (
	"cmp"
	"encoding/hex"
	"math"
	"slices"
	"time"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/summarize"
)

// An Entry is one input of a session, and all that was decided about it.
type Entry struct {
	// Row counts the inputs from 1. Seq counts only those that were applied: it is zero for a rejected or refused
	// input, and for a duplicate the first's.
	Row      int              `json:"row"`
	Seq      int              `json:"seq"`
	Applied  bool             `json:"applied"`
	EventID  string           `json:"event_id"`
	Time     time.Time        `json:"time,omitzero"`
	Role     event.Role       `json:"role,omitzero"`
	Control  string           `json:"control,omitzero"`
	Stage    string           `json:"stage,omitzero"`
	Profile  string           `json:"profile,omitzero"`
	Decision session.Decision `json:"decision"`
	// Why is the decision in a sentence.
	Why   string   `json:"why"`
	Error *Problem `json:"error,omitzero"`
	// Kept says whether the message was stored. If not, it has no Parts, and its findings only their offsets.
	Kept            bool               `json:"kept"`
	Parts           []Part             `json:"parts"`
	Reply           string             `json:"reply,omitzero"`
	Findings        []Finding          `json:"findings"`
	FindingsOmitted int                `json:"findings_omitted,omitzero"`
	Unscanned       []string           `json:"unscanned,omitempty"`
	Scores          map[string]float64 `json:"scores"`
	Risk            float64            `json:"risk"`
	Calls           []Call             `json:"tool_calls,omitempty"`
	Reviewer        string             `json:"reviewer,omitzero"`
	Added           []Constraint       `json:"constraints_added,omitempty"`
	Ended           []Constraint       `json:"constraints_ended,omitempty"`
	Compaction      *Compaction        `json:"compaction,omitzero"`
	// Recall is what was quoted from older turns and documents for this message.
	Recall    string   `json:"recall,omitzero"`
	Context   *Size    `json:"context,omitzero"`
	Fallbacks []string `json:"fallbacks,omitempty"`
	Policy    string   `json:"policy_version"`
	// InputHash is the audit trail's, by which others who sent the same text are found.
	InputHash string `json:"input_hash,omitzero"`
}

// A Problem is why an input was rejected.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A Finding is a record's, with what lies behind it.
type Finding struct {
	Kind    string  `json:"kind"`
	Type    string  `json:"type"`
	Rule    string  `json:"rule"`
	Meaning string  `json:"meaning"`
	Score   float64 `json:"score"`
	// Path, Start and End are in the message as it was sent.
	Path   string `json:"path"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Shadow bool   `json:"shadow,omitzero"`
	Cue    string `json:"cue,omitzero"`
	// Became is what stands in the stored text for a span that was replaced.
	Became *string `json:"became,omitzero"`
	// Match is the span's text. Only a pasted text has one.
	Match string `json:"match,omitzero"`
}

// A Call is the verdict on a tool call, as of its entry.
type Call struct {
	ID         string           `json:"id"`
	Name       string           `json:"name"`
	Seq        int              `json:"seq"`
	Decision   session.Decision `json:"decision"`
	Reason     string           `json:"reason"`
	Confidence float64          `json:"confidence"`
	Expires    time.Time        `json:"expires,omitzero"`
}

// A Constraint is one that is active, or with a Status one that has ended.
type Constraint struct {
	ID     string `json:"id"`
	Seq    int    `json:"seq"`
	Text   string `json:"text"`
	Kind   string `json:"kind"`
	Status string `json:"status,omitzero"`
}

// A Compaction is a rewrite of the window.
type Compaction struct {
	Epoch        int    `json:"epoch"`
	TokensBefore int    `json:"tokens_before"`
	TokensAfter  int    `json:"tokens_after"`
	Omitted      int    `json:"omitted"`
	Summary      []Line `json:"summary"`
}

// A Line is a sentence of a summary.
type Line struct {
	Seq  int        `json:"seq"`
	Role event.Role `json:"role,omitzero"`
	Text string     `json:"text"`
}

// Size describes a context.
type Size struct {
	Tokens  int `json:"tokens"`
	Budget  int `json:"budget"`
	Epoch   int `json:"epoch"`
	Omitted int `json:"omitted"`
}

func sizeOf(w *session.Window, budget int) Size {
	return Size{summarize.Tokens(w.Turns), budget, w.Epoch, w.Omitted()}
}

// rounded gives a score the digits that its record has.
func rounded(f float32) float64 { return math.Round(float64(f)*1e4) / 1e4 }

func instant(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

func constraintOf(c session.Constraint, status string) Constraint {
	return Constraint{c.ID(), c.Seq, c.Text, c.Kind, status}
}

// fold applies a row to its session and describes it.
func fold(s *pipeline.Session, row *session.Row) Entry {
	known := slices.Concat(s.Constraints.Active, row.Constraints)
	s.Accept(row)
	epoch, tokens, omitted := s.Window.Epoch, summarize.Tokens(s.Window.Turns), s.Window.Omitted()
	s.Settle(row)
	e := describe(row)
	e.Row, e.InputHash = s.Rows, hex.EncodeToString([]byte(row.InputHash))
	_, e.Profile, _ = s.Envelope(row)
	e.Parts = storedParts(s, row, e.Findings)
	for _, r := range row.Retired {
		if i := slices.IndexFunc(known, func(c session.Constraint) bool { return c.Seq == r.Seq && c.N == r.N }); i >= 0 {
			e.Ended = append(e.Ended, constraintOf(known[i], r.Status))
		}
	}
	if row.Budget > 0 {
		e.Context = new(sizeOf(&s.Window, row.Budget))
	}
	// A session's first rewrite may only put the profile's instructions in.
	if now := sizeOf(&s.Window, 0); row.Rewrite != nil && (now.Epoch > epoch || now.Omitted > omitted || now.Tokens < tokens) {
		e.Compaction = &Compaction{Epoch: now.Epoch, TokensBefore: tokens, TokensAfter: now.Tokens, Omitted: now.Omitted}
		for _, line := range row.Rewrite.Summary {
			e.Compaction.Summary = append(e.Compaction.Summary, Line{line.Seq, line.Role, line.Text})
		}
	}
	return e
}

// describe returns what a row says without its session.
func describe(row *session.Row) Entry {
	e := Entry{
		Seq: row.Seq, Applied: row.Applied(), EventID: pipeline.EventID(row), Time: instant(row.Time), Role: row.Role, Control: row.Control,
		Stage: row.Stage, Decision: row.Decision, Why: why(row), Kept: row.Message != "", Reply: row.Reply, FindingsOmitted: row.FindingsOmitted,
		Unscanned: row.Unscanned, Scores: map[string]float64{}, Risk: rounded(row.Risk), Reviewer: row.Reviewer, Fallbacks: row.Fallbacks, Policy: row.Policy,
	}
	if row.Decision == session.Reject {
		e.Error = &Problem{row.Error.Code, row.Error.Message}
	}
	for _, f := range row.Findings {
		e.Findings = append(e.Findings, Finding{
			Kind: f.Kind, Type: f.Type, Rule: f.Rule, Meaning: Meaning(f.Rule), Score: rounded(f.Score),
			Path: f.Path, Start: f.Start, End: f.End, Shadow: f.Shadow, Cue: f.Cue,
		})
	}
	for _, score := range row.Scores {
		e.Scores[score.Name] = rounded(score.Value)
	}
	for _, c := range row.Calls {
		e.Calls = append(e.Calls, Call{c.ID, c.Name, cmp.Or(c.Seq, row.Seq), c.Decision, c.Reason, rounded(c.Confidence), instant(c.Expires)})
	}
	for _, c := range row.Constraints {
		e.Added = append(e.Added, constraintOf(c, ""))
	}
	if row.Recall != nil {
		e.Recall = turnOf(*row.Recall).Text
	}
	return e
}
