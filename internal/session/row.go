// Package session is a conversation's state, and the rows that it is a pure fold of.
//
// A Row holds everything that was decided about one input, so folding needs no config, clock or detector: the
// same rows give the same state and the same records under any later policy. Deciding is package pipeline's job.
package session

import (
	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/wire"
)

// Decision is what became of an event or a tool call.
type Decision string

// The decisions.
const (
	Allow     Decision = "allow"
	Sanitize  Decision = "sanitize"
	Review    Decision = "review"
	Block     Decision = "block"
	Reject    Decision = "reject"
	Duplicate Decision = "duplicate"
)

// A Position is where an input was read.
type Position struct {
	Topic     uint64 // of the topic's ID, since a recreated topic starts its offsets again
	Partition int32
	Offset    int64
}

// A Row is what was decided about one input.
type Row struct {
	Position
	Grant
	// Time is the event's time in Unix milliseconds, and never far ahead of its arrival.
	Time                  int64
	EventID               string // as the producer gave it
	UserID, Profile, Tier string
	Format                event.Format
	Seq                   int // of the event; for a duplicate, of the first; zero for a reject
	Decision              Decision
	Error                 event.Error
	Role                  event.Role
	Control, Stage        string
	Message, Reply        string
	Findings              []Finding
	FindingsOmitted       int
	Unscanned             []string
	Scores                []Score
	Risk                  float32
	RiskChanged           bool
	Calls                 []Call
	Answered              []string // the calls that got a result or a stub
	Values                []Value  // new to the vault, or seen from a new origin
	Asked                 string   // the type of personal data that an assistant message asks for
	Constraints           []Constraint
	Retired               []Retirement
	Turns                 []Turn
	Rewrite               *Rewrite
	Recall                *Turn
	Budget                int // set exactly when the record has a context
	Fallbacks             []string
	InputHash, Policy     string
	InputTokens           int
	Reviewer              string // who settled a review
}

// Applied reports whether the row is an event of the session, and not only the answer to a bad, repeated or refused input.
func (r *Row) Applied() bool { return r.Decision != Reject && r.Decision != Duplicate && !r.Refused }

// A Finding is a span of a string in a message as it was sent.
type Finding struct {
	detect.Finding
	Path string
}

// A Score is a model's verdict on a message, from 0 to 1.
type Score struct {
	Name  string
	Value float32
}

// A Call is a tool call and the verdict on it.
type Call struct {
	ID, Name   string
	Arguments  string // JSON as the message has it: a string, or an object
	Decision   Decision
	Reason     string
	Confidence float32
	Seq        int
	Custom     bool // a Responses custom tool, whose result is an item of another type
	// Expires is when a review counts as denied, in Unix milliseconds. It is zero for a call that is not under review.
	Expires int64
}

// Fields is the stored form.
func (r *Row) Fields(c *wire.Codec) {
	wire.Int(c, 1, &r.Topic)
	wire.Int(c, 2, &r.Partition)
	wire.Int(c, 3, &r.Offset)
	wire.Int(c, 4, &r.Time)
	wire.String(c, 5, &r.EventID)
	wire.String(c, 6, &r.UserID)
	wire.String(c, 7, &r.Profile)
	wire.String(c, 8, &r.Tier)
	wire.String(c, 9, &r.Format)
	wire.Int(c, 10, &r.Seq)
	wire.String(c, 11, &r.Decision)
	wire.String(c, 12, &r.Error.Code)
	wire.String(c, 13, &r.Error.Message)
	wire.String(c, 14, &r.Role)
	wire.String(c, 15, &r.Control)
	wire.String(c, 16, &r.Stage)
	wire.String(c, 17, &r.Message)
	wire.String(c, 18, &r.Reply)
	wire.List(c, 19, &r.Findings)
	wire.Int(c, 20, &r.FindingsOmitted)
	wire.Strings(c, 21, &r.Unscanned)
	wire.List(c, 22, &r.Scores)
	wire.Float(c, 23, &r.Risk)
	wire.Bool(c, 24, &r.RiskChanged)
	wire.List(c, 25, &r.Calls)
	wire.Strings(c, 26, &r.Answered)
	wire.List(c, 27, &r.Values)
	wire.String(c, 28, &r.Asked)
	wire.List(c, 29, &r.Constraints)
	wire.List(c, 30, &r.Retired)
	wire.List(c, 31, &r.Turns)
	wire.Optional(c, 32, &r.Rewrite)
	wire.Optional(c, 33, &r.Recall)
	wire.Int(c, 34, &r.Budget)
	wire.Strings(c, 35, &r.Fallbacks)
	wire.String(c, 36, &r.InputHash)
	wire.String(c, 37, &r.Policy)
	wire.Int(c, 38, &r.InputTokens)
	wire.String(c, 39, &r.Reviewer)
	r.fields(c)
}

// Fields is the stored form.
func (f *Finding) Fields(c *wire.Codec) {
	wire.String(c, 1, &f.Kind)
	wire.String(c, 2, &f.Type)
	wire.String(c, 3, &f.Rule)
	wire.Float(c, 4, &f.Score)
	wire.Int(c, 5, &f.Start)
	wire.Int(c, 6, &f.End)
	wire.Bool(c, 7, &f.Shadow)
	wire.String(c, 8, &f.Path)
	wire.String(c, 9, &f.Cue)
}

// Fields is the stored form.
func (s *Score) Fields(c *wire.Codec) {
	wire.String(c, 1, &s.Name)
	wire.Float(c, 2, &s.Value)
}

// Fields is the stored form.
func (t *Call) Fields(c *wire.Codec) {
	wire.String(c, 1, &t.ID)
	wire.String(c, 2, &t.Name)
	wire.String(c, 3, &t.Arguments)
	wire.String(c, 4, &t.Decision)
	wire.String(c, 5, &t.Reason)
	wire.Float(c, 6, &t.Confidence)
	wire.Int(c, 7, &t.Seq)
	wire.Bool(c, 8, &t.Custom)
	wire.Int(c, 9, &t.Expires)
}
