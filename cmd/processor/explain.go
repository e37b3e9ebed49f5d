package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/event"
	"weir/internal/explain"
	"weir/internal/session"
)

type explainCommand struct {
	Session string  `help:"The session of a stored event." placeholder:"ID"`
	Seq     *int    `help:"The event's seq (default: the session's latest event)." placeholder:"N" xor:"which"`
	Event   string  `help:"The event's ID. Without --session it is looked up in the audit trail." placeholder:"ID" xor:"which"`
	Tenant  *string `help:"The session's tenant."`

	Text    *string `help:"A text to explain in place of an event, with no servers (default: standard input)."`
	Role    string  `help:"Who the text is from: user (the default), assistant, tool or system."`
	Profile string  `help:"The profile to explain the text under."`
}

func (e *explainCommand) Run(ctx context.Context, c *cli) (err error) {
	dieOnSignal()
	var x *explain.Explanation
	switch stored := e.Session != "" || e.Event != ""; {
	case stored && (e.Text != nil || e.Role != "" || e.Profile != ""):
		return errors.New("--text, --role and --profile are for a pasted text, and --session and --event for a stored event: give one kind")
	case e.Session == "" && e.Seq != nil, !stored && e.Tenant != nil:
		return errors.New("give the event's --session too")
	case e.Seq != nil && *e.Seq < 1:
		return fmt.Errorf("--seq is %d: use 1 or more, or --event for an input that was rejected or refused", *e.Seq)
	case stored:
		x, err = e.stored(ctx, c)
	default:
		x, err = e.pasted(c)
	}
	if err != nil {
		return err
	}
	out := newPrinter()
	if out.terminal {
		out.explanation(x)
	} else {
		err = json.MarshalEncode(jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true)), x)
	}
	return errors.Join(err, out.Close())
}

func (e *explainCommand) pasted(c *cli) (*explain.Explanation, error) {
	settings, err := c.load(nil)
	if err != nil {
		return nil, err
	}
	if e.Text == nil {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Fprintln(os.Stderr, "Paste a text, then press Ctrl-D on a line of its own.")
		}
		text, err := io.ReadAll(io.LimitReader(os.Stdin, int64(settings.Pipeline.EventBytes)+1)) // one more, so that too much is refused
		if err != nil {
			return nil, err
		}
		e.Text = new(strings.TrimSuffix(string(text), "\n"))
	}
	if *e.Text == "" {
		return nil, errors.New("there is no text: give --text or standard input, or --session for a stored event")
	}
	return explain.Text(settings.Pipeline, explain.Paste{Text: *e.Text, Role: event.Role(e.Role), Profile: e.Profile})
}

func (e *explainCommand) stored(ctx context.Context, c *cli) (*explain.Explanation, error) {
	id, needs := session.ID{Tenant: *cmp.Or(e.Tenant, new("")), Session: e.Session}, []string{config.NeedPostgres, config.NeedKey}
	if id.Session == "" {
		needs = append(needs, config.NeedClickHouse)
	}
	settings, err := c.load(nil, needs...)
	if err == nil && id.Session == "" {
		id, err = e.findSession(ctx, settings)
	}
	if err != nil {
		return nil, err
	}
	db, err := unlockStore(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	logs, err := db.Load(ctx, []session.ID{id})
	if err != nil {
		return nil, err
	} else if len(logs[0].Rows) == 0 {
		return nil, errors.New("there is no such session in this tenant; if its events name one, give --tenant")
	}
	return explain.Event(id, logs[0].Rows, explain.Selector{Seq: *cmp.Or(e.Seq, new(0)), EventID: e.Event})
}

// findSession returns the one session that has the event. An ID need only be unique within its session.
func (e *explainCommand) findSession(ctx context.Context, settings *config.Config) (session.ID, error) {
	trail, err := audit.Open(settings.ClickHouse.Options)
	if err != nil {
		return session.ID{}, err
	}
	defer trail.Close()
	var found []session.ID
	const query = `SELECT DISTINCT tenant, session_id FROM audit_events WHERE event_id = ? AND session_id != '' AND (? OR tenant = ?) LIMIT 2`
	err = trail.Query(ctx, query, func(_ []string, values []any) error {
		found = append(found, session.ID{Tenant: fmt.Sprint(values[0]), Session: fmt.Sprint(values[1])})
		return nil
	}, e.Event, e.Tenant == nil, *cmp.Or(e.Tenant, new("")))
	switch {
	case err != nil:
		return session.ID{}, err
	case len(found) == 0:
		return session.ID{}, errors.New("the audit trail has no event with this ID; give its --session")
	case len(found) > 1:
		return session.ID{}, errors.New("more than one session has an event with this ID; give --session")
	}
	return found[0], nil
}

// marked writes a text with «» around what its findings cover.
func marked(segments []explain.Segment) string {
	var text strings.Builder
	for i, s := range segments {
		if s.Findings != nil && (i == 0 || segments[i-1].Findings == nil) {
			text.WriteString("«")
		}
		if text.WriteString(s.Text); s.Findings != nil && (i == len(segments)-1 || segments[i+1].Findings == nil) {
			text.WriteString("»")
		}
	}
	return text.String()
}

// explanation writes every text of a user's as a field, whose lines are indented, so that none can pass for a heading.
func (p *printer) explanation(x *explain.Explanation) {
	if x.SessionID != "" {
		p.printf("%s #%d  %s  %s  ", x.SessionID, x.Seq, cmp.Or(string(x.Role), x.Control, "input"), x.Time.Format(time.RFC3339))
	}
	p.printf("%s\n", strings.ToUpper(string(x.Decision)))
	p.field("why", x.Why)
	p.field("sent", marked(x.Sent))
	for _, part := range x.Parts {
		p.field("stored", strings.TrimPrefix(part.Label+": ", ": ")+marked(part.Segments))
	}
	if !x.Kept && x.Role != "" {
		p.field("stored", "(the text was not kept)")
	}
	p.field("reply", x.Reply)
	for _, call := range x.Calls {
		p.field("call", fmt.Sprintf("%s: %s (%.2f): %s", call.Name, call.Decision, call.Confidence, call.Reason))
	}
	p.field("reviewer", x.Reviewer)
	for _, k := range slices.Concat(x.Added, x.Ended) {
		p.field(cmp.Or(k.Status, "constraint"), k.Text)
	}
	if k := x.Compaction; k != nil {
		p.field("compaction", fmt.Sprintf("epoch %d, from %d to %d tokens", k.Epoch, k.TokensBefore, k.TokensAfter))
	}
	p.field("unscanned", strings.Join(x.Unscanned, ", "))
	p.field("fallbacks", strings.Join(x.Fallbacks, ", "))
	for _, name := range slices.Sorted(maps.Keys(x.Scores)) {
		p.field(name, fmt.Sprintf("%.2f", x.Scores[name]))
	}
	p.field("risk", fmt.Sprintf("%.2f", x.Risk))
	p.field("policy", x.Policy)
	for _, f := range x.Findings {
		p.finding(f)
	}
	if x.FindingsOmitted > 0 {
		p.printf("\n%d more findings did not fit the record\n", x.FindingsOmitted)
	}
	p.modelSaw(x.ModelSaw)
}

func (p *printer) finding(f explain.Finding) {
	p.printf("\n%s  %s  score %.2f\n", f.Rule, f.Type, f.Score)
	if p.field("means", f.Meaning); f.Shadow {
		p.field("shadow", "recorded, and not acted on")
	}
	if f.End > f.Start {
		p.field("span", fmt.Sprintf("%s, bytes %d to %d as sent", f.Path, f.Start, f.End))
	}
	p.field("matched", f.Match)
	if p.field("cue", f.Cue); f.Became != nil {
		p.field("became", cmp.Or(*f.Became, "(deleted)"))
	}
}

func (p *printer) modelSaw(c *explain.Context) {
	if c == nil {
		p.printf("\nThe model was given no context for this.\n")
		return
	}
	when := map[string]string{explain.Published: "on this turn", explain.Answered: "before it answered", explain.Next: "on its next turn"}
	p.printf("\nThe model saw %s (#%d: %d of %d tokens, epoch %d, %d omitted)\n", when[c.Relation], c.Seq, c.Tokens, c.Budget, c.Epoch, c.Omitted)
	for _, turn := range c.Turns {
		if turn.Calls != nil {
			turn.Text = "calls " + strings.Join(turn.Calls, ", ") + ": " + turn.Text
		}
		p.field(string(turn.Role), cmp.Or(turn.Text, "(no text)"))
	}
}
