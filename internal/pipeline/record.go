package pipeline

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
	"weir/internal/summarize"
)

// An object is a JSON object being written. Records are built by hand so that messages go out byte for byte.
type object []byte

func (o object) key(name string) object {
	if last := o[len(o)-1]; last != '{' {
		o = append(o, ',')
	}
	return append(append(append(o, '"'), name...), '"', ':')
}

func (o object) raw(name, json string) object   { return append(o.key(name), json...) }
func (o object) text(name, value string) object { return jsontree.AppendQuote(o.key(name), value) }
func (o object) number(name string, n int) object {
	return strconv.AppendInt(o.key(name), int64(n), 10)
}

func (o object) optional(name, value string) object {
	if value == "" {
		return o
	}
	return o.text(name, value)
}

func (o object) fraction(name string, f float32) object {
	const scale = 10_000 // no score or risk is negative
	n := int(math.Round(float64(f) * scale))
	if o = o.number(name, n/scale); n%scale != 0 {
		o = append(o, '.')
	}
	for n %= scale; n != 0; n = n * 10 % scale {
		o = append(o, byte('0'+n*10/scale))
	}
	return o
}

// item starts the next element of a list.
func (o object) item() object {
	if o[len(o)-1] != '[' {
		return append(o, ',')
	}
	return o
}

func (o object) strings(name string, list []string) object {
	if len(list) == 0 {
		return o
	}
	o = o.raw(name, "[")
	for _, s := range list {
		o = jsontree.AppendQuote(o.item(), s)
	}
	return append(o, ']')
}

// EventID returns the producer's ID for an event, or one made from its position.
func EventID(row *session.Row) string {
	if row.EventID != "" {
		return row.EventID
	}
	return "weir-" + strconv.Itoa(int(row.Partition)) + "-" + strconv.FormatInt(row.Offset, 10)
}

// Envelope returns a row's user, profile and tier, or else its session's. Whoever is refused learns none of those.
func (s *Session) Envelope(row *session.Row) (user, profile, tier string) {
	if row.Refused {
		return row.UserID, row.Profile, row.Tier
	}
	return cmp.Or(row.UserID, s.UserID), cmp.Or(row.Profile, s.Profile), cmp.Or(row.Tier, s.Tier)
}

// AppendRecord appends the record of the row that was last folded into s. For an input that was rejected in
// parsing, s has only an ID. A reject names position, a JSON object, as where its input came from.
func AppendRecord(dst []byte, s *Session, row *session.Row, position func() string) []byte {
	o := object(append(dst, '{')).text("session_id", s.ID.Session).text("event_id", EventID(row)).number("seq", row.Seq)
	user, profile, tier := s.Envelope(row)
	o = o.optional("tenant", s.ID.Tenant).optional("user_id", user).optional("profile", profile).optional("tier", tier)
	o = o.text("decision", string(row.Decision))
	if row.Decision == session.Reject {
		o = o.raw("error", "{").text("code", row.Error.Code).text("message", row.Error.Message).raw("position", position())
		o = append(o, '}')
	}
	if !row.Applied() && !row.Refused {
		return append(o, '}')
	}
	if o = o.optional("control", row.Control); row.Message != "" {
		o = o.raw("message", row.Message)
	}
	o = o.optional("reviewer", row.Reviewer).optional("reply", row.Reply).findings(row).strings("unscanned", row.Unscanned).raw("scores", "{")
	for _, score := range row.Scores {
		o = o.fraction(score.Name, score.Value)
	}
	o = append(o, '}').fraction("risk", row.Risk).calls(row.Calls).strings("fallbacks", row.Fallbacks)
	if row.Budget > 0 {
		o = o.context(&s.State, row.Budget)
	}
	return append(o, '}')
}

func (o object) findings(row *session.Row) object {
	o = o.raw("findings", "[")
	for _, f := range row.Findings {
		o = append(o.item(), '{').text("kind", f.Kind).text("type", f.Type).text("rule", f.Rule).fraction("score", f.Score)
		if o = o.text("path", f.Path).number("start", f.Start).number("end", f.End); f.Shadow {
			o = o.raw("shadow", "true")
		}
		o = append(o, '}')
	}
	if o = append(o, ']'); row.FindingsOmitted > 0 {
		o = o.number("findings_omitted", row.FindingsOmitted)
	}
	return o
}

func (o object) calls(calls []session.Call) object {
	if len(calls) == 0 {
		return o
	}
	o = o.raw("tool_calls", "[")
	for _, c := range calls {
		o = append(o.item(), '{').text("id", c.ID).text("name", c.Name).raw("arguments", c.Arguments)
		o = append(o.text("decision", string(c.Decision)).text("reason", c.Reason).fraction("confidence", c.Confidence), '}')
	}
	return append(o, ']')
}

func (o object) context(s *session.State, budget int) object {
	w := &s.Window
	o = o.raw("context", "{")
	if s.Format == event.Anthropic {
		o = o.system(w.Turns)
	}
	o = o.raw("messages", "[")
	for i, turn := range w.Turns {
		switch {
		case s.Format != event.Anthropic:
			o = append(o.item(), turn.JSON...)
		case turn.Role == event.System:
		case i > 0 && w.Turns[i-1].Role == event.Tool && (turn.Role == event.Tool || turn.Is(session.Joins)):
			o = append(append(o[:len(o)-len(event.BlocksClose)], ','), strings.TrimPrefix(turn.JSON, event.BlocksOpen)...)
		default:
			o = append(o.item(), turn.JSON...)
		}
	}
	o = append(o, ']').number("tokens", summarize.Tokens(w.Turns)).number("budget", budget)
	o = o.number("epoch", w.Epoch).number("omitted", w.Omitted()).raw("constraints", "[")
	for i, c := range s.Constraints.Active {
		o = append(append(o.item(), '{').raw("text", s.Constraints.Quoted[i]).number("seq", c.Seq), '}')
	}
	if o = append(o, ']'); w.ConstraintsOmitted+s.Constraints.Evicted > 0 {
		o = o.number("constraints_omitted", w.ConstraintsOmitted+s.Constraints.Evicted)
	}
	return append(o, '}')
}

// system writes Anthropic's system field: one message's content as it is, or else the blocks of them all.
func (o object) system(turns []session.Turn) object {
	var contents []jsontree.Node
	for _, turn := range turns {
		if turn.Role == event.System {
			contents = append(contents, jsontree.Index(turn.JSON).Get("content"))
		}
	}
	switch len(contents) {
	case 0:
		return o
	case 1:
		return o.raw("system", contents[0].Raw())
	}
	o = o.raw("system", "[")
	for _, content := range contents {
		if content.Kind() == jsontree.String {
			o = append(append(o.item(), '{').text("type", "text").raw("text", content.Raw()), '}')
		}
		for block := range content.Children() {
			o = append(o.item(), block.Raw()...)
		}
	}
	return append(o, ']')
}
