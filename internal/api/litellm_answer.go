package api

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"weir/internal/detect"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// judgeAnswer guards and restores a model's answer. While it streams, LiteLLM asks about all of it so far, and does
// not say which check is the last.
func (g *Guardrail) judgeAnswer(ctx context.Context, c *check) (verdict, error) {
	s, release, err := g.sessionOf(ctx, c)
	if err != nil {
		return verdict{}, err
	}
	defer release()
	var v verdict
	for _, text := range c.Texts {
		shown, unsettled, err := g.restoreAnswer(ctx, s, text, c.actor)
		if err != nil {
			return verdict{}, err
		}
		v.Texts, v.Holdback = append(v.Texts, shown), append(v.Holdback, unsettled)
	}
	if len(c.Calls) > 0 {
		if err := g.judgeCalls(ctx, c, s); err != nil {
			return verdict{}, err
		}
	}
	v.Action = action(!slices.Equal(v.Texts, []string(c.Texts)))
	return v, nil
}

// sessionOf returns the session of an answer's request. If that was not screened, or came with another key, the
// check moves to an empty session, where the answer is guarded and nothing is restored.
func (g *Guardrail) sessionOf(ctx context.Context, c *check) (s *pipeline.Session, release func(), err error) {
	s, release, err = g.open(ctx, Request{SessionID: ID(c.session().Session), Tenant: c.Params.Tenant})
	if err == nil && s.SeqOf(g.owner(c)) == 1 {
		return s, release, nil
	} else if err == nil {
		release()
	} else if !errors.Is(err, errNoSession) {
		return nil, nil, err
	}
	c.CallID = rand.Text()
	s = &pipeline.Session{ID: c.session()}
	s.Profile = c.Params.Profile
	return s, func() {}, nil
}

// restoreAnswer returns what to show of a text, and how many of its last characters more text could still change.
func (g *Guardrail) restoreAnswer(ctx context.Context, s *pipeline.Session, text, actor string) (shown string, unsettled int, err error) {
	policy := g.Policy().For(s.ID)
	reply := policy.NewReply(s)
	rest := reply.Close(text) // read whole, since the guards see more that way
	if !reply.Blocked {
		reply = policy.NewReply(s)
		shown = reply.Write(text)
		rest = reply.Close("")
	}
	if len(reply.Restored)+len(reply.Withheld)+len(reply.Rules) > 0 {
		row := newRow(s, actor)
		row.Target = "reply"
		if err := g.finish(ctx, row, &reply.Report); err != nil {
			return "", 0, err
		}
	}
	if reply.Blocked {
		return "", 0, blockedError(policy.UnsafeReply(s))
	}
	return shown + rest, utf8.RuneCountInString(rest), nil
}

// judgeCalls passes an answer's tool calls or blocks the answer. LiteLLM takes no edit to them.
func (g *Guardrail) judgeCalls(ctx context.Context, c *check, s *pipeline.Session) error {
	fresh, events := s.Rows == 0, []chat{{"role": "assistant", "tool_calls": c.Calls}}
	if fresh {
		events = slices.Insert(events, 0, g.opening(c))
	}
	outputs, err := g.process(ctx, c, events, fresh)
	if err != nil {
		return err
	}
	outputs = outputs[len(outputs)-1:]
	if err := g.auditEvents(ctx, outputs); err != nil {
		return err
	}
	row := outputs[0].Row
	if !row.Applied() {
		return unscreened("the model's tool calls", row)
	}
	for _, call := range row.Calls {
		if call.Decision != session.Allow {
			return blocked("a tool call was stopped: %s", call.Reason)
		}
	}
	if slices.ContainsFunc(row.Findings, func(f session.Finding) bool { return f.Kind == detect.KindSecret && !f.Shadow }) {
		return blocked("a tool call's arguments hold a secret, which LiteLLM cannot remove")
	}
	// A tool that was handed a placeholder would act on the wrong value, and nobody would be told.
	if !c.Params.ClientRestoresArguments && slices.ContainsFunc(c.Calls, func(call any) bool { return namesPlaceholder(s, call) }) {
		return blocked("a tool call's arguments hold a placeholder, which LiteLLM cannot restore; have the client ask POST /v1/restore " +
			"for them, and set client_restores_arguments in additional_provider_specific_params")
	}
	return nil
}

// namesPlaceholder reports whether a call, as the model wrote it, has a placeholder that the session issued.
func namesPlaceholder(s *pipeline.Session, call any) bool {
	text, _ := json.Marshal(call, lenient) // it was read from JSON
	return s.NamesPlaceholder(string(text))
}
