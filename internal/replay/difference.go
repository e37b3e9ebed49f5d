// Package replay runs inputs that were decided already through the engine again: to compare a candidate policy with
// what happened, which changes nothing, and to rebuild what a restored database has lost, which publishes nothing.
//
// Nothing that it reports holds message text, since either policy may leave unmasked what the other hides.
package replay

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"time"

	"weir/internal/engine"
	"weir/internal/session"
)

// An Outcome is what one policy made of an input.
type Outcome struct {
	Decision session.Decision `json:"decision"`
	Error    string           `json:"error,omitempty"`
	// Rules are those that were acted on.
	Rules  []string `json:"rules"`
	Calls  []Call   `json:"tool_calls,omitempty"`
	Policy string   `json:"policy_version,omitempty"`
}

// A Call is the verdict on a tool call.
type Call struct {
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Decision session.Decision `json:"decision"`
	Reason   string           `json:"reason"`
}

func outcomeOf(row *session.Row) Outcome {
	own := strings.Clone // a stored row's strings point into its whole chunk
	o := Outcome{Decision: session.Decision(own(string(row.Decision))), Error: own(row.Error.Code), Policy: own(row.Policy)}
	for _, f := range row.Findings {
		if !f.Shadow && !slices.Contains(o.Rules, f.Rule) {
			o.Rules = append(o.Rules, own(f.Rule))
		}
	}
	slices.Sort(o.Rules)
	for _, c := range row.Calls {
		o.Calls = append(o.Calls, Call{own(c.ID), own(c.Name), session.Decision(own(string(c.Decision))), own(c.Reason)})
	}
	return o
}

func sameCalls(a, b []Call) bool {
	return slices.EqualFunc(a, b, func(a, b Call) bool { return a.ID == b.ID && a.Decision == b.Decision })
}

// A Difference is an input that the candidate treats otherwise than the baseline did.
type Difference struct {
	Kind      string `json:"kind"`
	Tenant    string `json:"tenant,omitempty"`
	SessionID string `json:"session_id"`
	EventID   string `json:"event_id,omitempty"`
	// Seq is the baseline's.
	Seq  int    `json:"seq"`
	Role string `json:"role,omitempty"`
	// An input has a Line or a Position.
	Line     int       `json:"line,omitzero"`
	Position *Position `json:"position,omitzero"`
	// Changed holds some of "decision", "tool_calls", "rules" and "masking".
	Changed []string `json:"changed"`
	From    Outcome  `json:"from"`
	To      Outcome  `json:"to"`
}

// A Position is an input's place in the topic.
type Position struct {
	Partition int32     `json:"partition"`
	Offset    int64     `json:"offset"`
	Time      time.Time `json:"time"`
}

// A Summary counts inputs and their differences.
type Summary struct {
	Compared  int `json:"compared"`
	Different int `json:"different"`
	// Rejected counts the compared inputs that both sides reject, which say nothing about the candidate.
	Rejected    int    `json:"rejected"`
	FirstReject string `json:"first_reject,omitempty"`
	// Erased, Expired and Pending inputs were not compared. The last have no record yet.
	Erased  int   `json:"erased"`
	Expired int   `json:"expired"`
	Pending int64 `json:"pending"`
	// Decisions and Calls count the changes by "from -> to".
	Decisions map[string]int       `json:"decisions"`
	Calls     map[string]int       `json:"tool_calls"`
	Rules     map[string]RuleCount `json:"rules"`
	Masking   int                  `json:"masking"`
}

// A RuleCount says on how many inputs a rule would newly act, and on how many no longer.
type RuleCount struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// A Report is given both outcomes of each input, and passes on the differences.
type Report struct {
	Summary
	show func(Difference) error
}

// NewReport returns one that has seen nothing.
func NewReport(show func(Difference) error) *Report {
	return &Report{Summary{Decisions: map[string]int{}, Calls: map[string]int{}, Rules: map[string]RuleCount{}}, show}
}

// placeholderNumber is left out of a comparison, or one value more would mark the rest of its session as different.
var placeholderNumber = regexp.MustCompile(`(\[[A-Z][A-Z0-9_]*_)\d+\]`)

var maskingSeed = maphash.MakeSeed()

// A brief is what is compared of a row. It points into nothing, so that a long range's take little memory.
type brief struct {
	Outcome
	eventID, role string
	seq           int
	applied       bool
	masking       uint64 // a hash of the stored text, and zero if there is none
}

func briefOf(row *session.Row) *brief {
	b := &brief{Outcome: outcomeOf(row), eventID: strings.Clone(row.EventID), role: strings.Clone(string(row.Role)), seq: row.Seq, applied: row.Applied()}
	if text := row.Message; text != "" {
		b.masking = maphash.String(maskingSeed, placeholderNumber.ReplaceAllString(text, "$1]"))
	}
	return b
}

func (r *Report) compare(id session.ID, before *brief, after *engine.Output) error {
	r.Compared++
	now := briefOf(after.Row)
	from, to := before.Outcome, now.Outcome
	if from.Decision == session.Reject && to.Decision == session.Reject {
		if r.Rejected++; r.Rejected == 1 && after.Line > 0 {
			r.FirstReject = fmt.Sprintf("line %d: %s", after.Line, after.Row.Error.Code)
		}
	}
	var changed []string
	if from.Decision != to.Decision || from.Error != to.Error {
		changed = append(changed, "decision")
		r.Decisions[string(from.Decision+" -> "+to.Decision)]++
	}
	if !sameCalls(from.Calls, to.Calls) {
		changed = append(changed, "tool_calls")
		r.countCalls(from.Calls, to.Calls)
	}
	if !slices.Equal(from.Rules, to.Rules) {
		changed = append(changed, "rules")
		r.countRules(from.Rules, to.Rules)
	}
	if before.masking != now.masking && before.masking != 0 && now.masking != 0 {
		changed, r.Masking = append(changed, "masking"), r.Masking+1
	}
	if changed == nil {
		return nil
	}
	r.Different++
	d := Difference{
		Kind: "difference", Tenant: id.Tenant, SessionID: id.Session, EventID: cmp.Or(before.eventID, now.eventID), Seq: before.seq,
		Role: cmp.Or(before.role, now.role), Line: after.Line, Changed: changed, From: from, To: to,
	}
	if d.Line == 0 {
		d.Position = &Position{after.Position.Partition, after.Position.Offset, after.Published.UTC()}
	}
	return r.show(d)
}

// CallAt returns the verdict on a message's call, which is "none" where the message was not taken.
func CallAt(calls []Call, i int) session.Decision {
	if i < len(calls) {
		return calls[i].Decision
	}
	return "none"
}

func (r *Report) countCalls(from, to []Call) {
	for i := range max(len(from), len(to)) {
		if a, b := CallAt(from, i), CallAt(to, i); a != b {
			r.Calls[string(a+" -> "+b)]++
		}
	}
}

func (r *Report) countRules(from, to []string) {
	for _, rule := range slices.Concat(from, to) {
		count := r.Rules[rule]
		switch {
		case !slices.Contains(from, rule):
			count.Added++
		case !slices.Contains(to, rule):
			count.Removed++
		default:
			continue
		}
		r.Rules[rule] = count
	}
}
