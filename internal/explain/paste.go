package explain

import (
	"cmp"
	"crypto/sha256"
	"strings"
	"time"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Paste is a text to try a policy on.
type Paste struct {
	Text string `json:"text"`
	// Role is "user" unless set.
	Role    event.Role `json:"role"`
	Profile string     `json:"profile"`
}

// alone are the surroundings of a pasted text. Its hash has no key, or the playground would be an oracle for the
// tenants' hashed values.
var alone = pipeline.Surroundings{
	Clock: func() time.Duration { return 0 },
	Hash: func(_, purpose, text string) string {
		sum := sha256.Sum256([]byte(purpose + "\x00" + text))
		return string(sum[:16])
	},
}

// Text explains a text as the first message of a session that has consent, with no LLM. A tool's text is the
// result of a call to a tool named "tool". The error, an *event.Error, says what is wrong with the paste.
func Text(p *pipeline.Pipeline, paste Paste) (*Explanation, error) {
	const callID, longestMatch = "call_1", 1000
	role := cmp.Or(paste.Role, event.User)
	s, text := &pipeline.Session{}, strings.ToValidUTF8(paste.Text, "\uFFFD")
	s.Consent = "assumed"
	message := event.Compose(role, text)
	switch role {
	case event.User, event.Assistant, event.System:
	case event.Tool:
		message = event.Stub(event.OpenAI, callID, text, false)
		call := `{"role":"assistant","tool_calls":[{"id":"` + callID + `","type":"function","function":{"name":"tool","arguments":"{}"}}]}`
		s.Fold(&session.Row{
			Decision: session.Allow, Format: event.OpenAI, Profile: paste.Profile, Calls: []session.Call{{ID: callID, Name: "tool", Decision: session.Allow}},
			Turns: []session.Turn{{Role: event.Assistant, JSON: call, Marks: session.Calling | session.Written}},
		})
	default:
		return nil, event.Errorf("unknown_role", "role must be user, assistant, tool or system")
	}
	var in pipeline.Input
	p.Parse(&in, []byte("paste"), []byte(`{"profile":`+jsontree.Quote(paste.Profile)+","+message[1:]), &alone)
	row, _ := p.Step(s, &in, &alone)
	if row.Decision == session.Reject {
		return nil, &row.Error
	}
	x := &Explanation{Entry: describe(row)}
	x.Row, x.EventID, x.Profile, x.Parts = 1, "", paste.Profile, storedParts(s, row, x.Findings)
	if row.Budget > 0 {
		x.ModelSaw = contextOf(s, row, Published)
		x.Context = &x.ModelSaw.Size
	}
	var places []pipeline.Place
	var indexes []int
	for i := range x.Findings {
		if f := &x.Findings[i]; spanned(f) && f.End <= len(text) {
			places, indexes = append(places, pipeline.Place{Start: f.Start, End: f.End, Found: true}), append(indexes, i)
			if f.Match = text[f.Start:f.End]; len(f.Match) > longestMatch {
				f.Match = strings.ToValidUTF8(f.Match[:longestMatch], "") + "…"
			}
		}
	}
	x.Sent = cut(text, places, indexes)
	return x, nil
}
