// Package event reads what producers publish: one provider message, or a control, beside an envelope.
//
// It decides only what can be told from the event alone. Errors name their cause and never quote the input.
package event

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"weir/internal/jsontree"
)

// Format is a provider's message dialect.
type Format string

// The formats.
const (
	OpenAI    Format = "openai"
	Responses Format = "responses"
	Anthropic Format = "anthropic"
)

// Valid reports whether f is one of the formats.
func (f Format) Valid() bool { return f == OpenAI || f == Responses || f == Anthropic }

// An Envelope is what an event says about its message. None of it reaches the model.
type Envelope struct {
	SessionID, EventID string
	UserID, Tenant     string
	Profile, Tier      string
	Time               int64 // Unix milliseconds; zero when absent
	Format             Format
}

// An Event has either a Message or a Control.
type Event struct {
	Envelope
	Message *Message
	Control *Control
}

// An Error is the reason that an input is rejected.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Errorf makes an Error. Its arguments must not come from the input.
func Errorf(code, format string, args ...any) *Error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

const maxIDBytes = 256

// Parse reads one event of at most maxBytes. The Kafka key, if any, stands in for a missing session ID. With an
// error, the envelope holds whatever could be read, so that the reject record reaches the right session.
func Parse(key, value []byte, maxBytes int) (Event, *Error) {
	var e Event
	root, id, err := decode(value, maxBytes)
	if err == nil {
		err = e.readEnvelope(root)
	}
	if id.Set() && e.EventID == "" {
		e.EventID = id.Text()
	}
	if e.SessionID == "" && ValidID(string(key)) {
		e.SessionID = string(key)
	}
	switch {
	case err != nil:
	case e.SessionID == "":
		err = Errorf("missing_session_id", "the event has no session_id, and no Kafka key that is text to stand in for one")
	case root.Get("control").Set() && root.Get("control").Raw() != `""`:
		e.Control, err = readControl(root)
	default:
		e.Message, err = ReadMessage(root.Filter(func(member jsontree.Node) bool { return !inEnvelope(member.Key()) }))
	}
	return e, err
}

func inEnvelope(key string) bool {
	switch key {
	case "session_id", "event_id", "user_id", "tenant", "profile", "tier", "time", "format", "control":
		return true
	}
	return false
}

// readEnvelope reads every field that it can, and returns the first error.
func (e *Envelope) readEnvelope(root jsontree.Node) (first *Error) {
	for member := range root.Children() {
		var err *Error
		switch key := member.Key(); key {
		case "session_id":
			e.SessionID, err = readID(member)
		case "event_id":
			e.EventID, err = readID(member)
		case "user_id":
			e.UserID, err = readID(member)
		case "tenant":
			e.Tenant, err = readID(member)
		case "profile":
			e.Profile, err = readID(member)
		case "tier":
			e.Tier, err = readID(member)
		case "time":
			e.Time, err = readTime(member)
		case "format":
			if e.Format = Format(strings.ToLower(member.Text())); member.Set() && member.Raw() != `""` && !e.Format.Valid() {
				err = Errorf("invalid_field", "format must be openai, responses or anthropic")
			}
		default:
			err = misspelt(key)
		}
		if first == nil {
			first = err
		}
	}
	return first
}

var exactNames = []string{
	"role", "content", "tool_calls", "tool_call_id", "session_id", "event_id", "user_id", "tenant", "profile", "tier", "format", "control",
}

// misspelt refuses "Content" or "sessionId". Passing them on would let the model and Weir read different text, or
// send one tenant's event to another.
func misspelt(key string) *Error {
	if slices.Contains(exactNames, key) {
		return nil
	}
	for _, name := range exactNames {
		if strings.EqualFold(key, name) || strings.EqualFold(key, strings.ReplaceAll(name, "_", "")) {
			return Errorf("invalid_field", "field names are exact: write %s", name)
		}
	}
	return nil
}

func readID(n jsontree.Node) (string, *Error) {
	id := strings.TrimSpace(n.Text())
	if kind := n.Kind(); kind == jsontree.Number {
		if whole, fraction, ok := strings.Cut(id, "."); ok && strings.Trim(fraction, "0") == "" {
			id = whole // 42.0, from a data frame, is session 42
		}
	} else if n.Set() && (kind != jsontree.String || !ValidID(id)) {
		return "", Errorf("invalid_field", "%s must be a number or a string of at most %d bytes with no control characters", n.Key(), maxIDBytes)
	}
	return id[:min(len(id), maxIDBytes)], nil
}

// ValidID reports whether an event may have a text as one of its IDs.
func ValidID(id string) bool {
	return len(id) <= maxIDBytes && !strings.ContainsFunc(id, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar })
}

func readTime(n jsontree.Node) (int64, *Error) {
	const firstMillisecond, lastMillisecond = 1e11, 9e12 // 1973 and 2255; as seconds, 1e11 is the year 5138
	text := strings.TrimSpace(n.Text())
	if !n.Set() || n.Raw() == `""` {
		return 0, nil
	}
	ms, err := strconv.ParseFloat(text, 64)
	if err != nil {
		var t time.Time
		text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
		if t, err = time.Parse(time.RFC3339, text); err != nil {
			t, err = time.Parse("2006-01-02T15:04:05Z0700", text) // as strftime writes a zone
		}
		ms = float64(t.UnixMilli())
	} else if ms < firstMillisecond {
		ms *= 1000
	}
	if err != nil || math.IsNaN(ms) || ms < 0 || ms > lastMillisecond {
		return 0, Errorf("invalid_field", "time must be RFC 3339 with a zone, such as 2026-03-01T09:30:00Z, or Unix seconds or milliseconds")
	}
	return int64(ms), nil
}
