package explain

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// ErrNoEvent is the error for a Selector that matches no row.
var ErrNoEvent = errors.New("the session has no such event")

// A Selector names an event of a session. The zero value names the latest.
type Selector struct {
	Seq     int
	EventID string
}

// An Explanation is one event's entry, and what the model saw on its turn.
type Explanation struct {
	SessionID string `json:"session_id,omitzero"`
	Tenant    string `json:"tenant,omitzero"`
	Entry
	// Sent is a pasted text as it was given, with its findings marked.
	Sent []Segment `json:"sent,omitempty"`
	// ModelSaw is nil when no context belongs to the event: it was kept out, or the model's turn has not come.
	ModelSaw *Context `json:"model_saw,omitzero"`
}

// How a context belongs to an event.
const (
	Published = "published" // in the event's own record
	Answered  = "answered"  // the event is the model's answer to it
	Next      = "next"      // the first that followed the event
)

// A Context is one that was published.
type Context struct {
	Relation string `json:"relation"`
	// Seq is the event whose record had it.
	Seq int `json:"seq"`
	Size
	Turns []Turn `json:"turns"`
	// JSON is the record's context, byte for byte. It is a string so that no encoder on the way can respell it.
	JSON string `json:"json"`
}

// A Turn is a message of a context, as text.
type Turn struct {
	// Seq is the event that it came from, and zero for a turn that Weir wrote.
	Seq  int        `json:"seq,omitzero"`
	Role event.Role `json:"role"`
	// Origin is "instructions", "note", "recall" or "stub" for a turn that Weir wrote, and "shortened" for one that it cut.
	Origin string `json:"origin,omitzero"`
	Text   string `json:"text"`
	// Calls names the tools that it calls.
	Calls  []string `json:"calls,omitempty"`
	Tokens int      `json:"tokens"`
}

// find returns the index of the row that a selector names, or -1. An applied row goes before its duplicates.
func find(rows []*session.Row, want Selector) int {
	found := -1
	for i, row := range rows {
		if (want.Seq == 0 || row.Seq == want.Seq) && (want.EventID == "" || pipeline.EventID(row) == want.EventID) {
			if found = i; row.Applied() && want != (Selector{}) {
				break
			}
		}
	}
	return found
}

// Event explains one event of a session with these rows.
func Event(id session.ID, rows []*session.Row, want Selector) (*Explanation, error) {
	at := find(rows, want)
	if at < 0 {
		return nil, ErrNoEvent
	}
	x, s := &Explanation{SessionID: id.Session, Tenant: id.Tenant}, &pipeline.Session{ID: id}
	source, relation := contextRow(rows, at)
	for i, row := range rows[:max(at, source)+1] {
		if i == at {
			x.Entry = fold(s, row)
		} else {
			s.Fold(row)
		}
		if i == source {
			x.ModelSaw = contextOf(s, row, relation)
		}
	}
	return x, nil
}

// contextRow returns the index of the row whose context belongs to another's turn, or -1.
func contextRow(rows []*session.Row, at int) (index int, relation string) {
	hasContext := func(r *session.Row) bool { return r.Budget > 0 }
	switch row := rows[at]; {
	case !row.Applied():
	case row.Role == event.Assistant:
		for i, earlier := range slices.Backward(rows[:at]) {
			if hasContext(earlier) {
				return i, Answered
			}
		}
	case hasContext(row):
		return at, Published
	case len(row.Turns) > 0 || row.Control == event.Constraint:
		if next := slices.IndexFunc(rows[at:], hasContext); next >= 0 {
			return at + next, Next
		}
	}
	return -1, ""
}

// contextOf returns the context of the row that was last folded into s.
func contextOf(s *pipeline.Session, row *session.Row, relation string) *Context {
	var record struct {
		Context jsontext.Value `json:"context"`
	}
	// A record is valid JSON, and a Value keeps its bytes.
	_ = json.Unmarshal(pipeline.AppendRecord(nil, s, row, nil), &record, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	c := &Context{Relation: relation, Seq: row.Seq, Size: sizeOf(&s.Window, row.Budget), JSON: string(record.Context)}
	for _, turn := range s.Window.Turns {
		c.Turns = append(c.Turns, turnOf(turn))
	}
	return c
}

func turnOf(t session.Turn) Turn {
	turn := Turn{Role: t.Role, Text: t.JSON, Tokens: t.Tokens}
	if m, err := event.ReadMessage(t.JSON); err == nil {
		turn.Text = m.Text()
		for _, call := range m.Calls {
			turn.Calls = append(turn.Calls, call.Name)
		}
	}
	switch {
	case t.Is(session.Configured):
		turn.Origin = "instructions"
	case t.Is(session.Note):
		turn.Origin = "note"
	case t.Is(session.Recalled):
		turn.Origin = "recall"
	case t.Is(session.Written):
		turn.Origin = "stub"
	case t.Is(session.Cut):
		turn.Seq, turn.Origin = t.Seq, "shortened"
	default:
		turn.Seq = t.Seq
	}
	return turn
}
