package api

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/session"
)

// judgeRequest masks a whole history, which LiteLLM sends again on every turn.
func (g *Guardrail) judgeRequest(ctx context.Context, c *check) (verdict, error) {
	sent := c.history()
	// Risk starts again at each user message, or an attack would count anew on every later turn.
	events, at := []chat{g.opening(c)}, make([]int, len(sent))
	newest, lastUser := 0, -1
	for i, m := range sent {
		if m["role"] == "user" {
			if lastUser >= 0 {
				events = append(events, chat{"control": "reset_risk"})
			}
			lastUser = i
		} else if m["role"] == "assistant" && i < len(c.Messages) {
			newest = i + 1
		}
		at[i], events = len(events), append(events, eventOf(m, i))
	}
	outputs, err := g.process(ctx, c, events, true)
	if err != nil {
		return verdict{}, err
	}
	for i := range sent { // from here on, one for each message
		outputs[i] = outputs[at[i]]
	}
	if err := g.auditEvents(ctx, outputs[newest:len(sent)]); err != nil { // the older ones were audited on their turns
		return verdict{}, err
	}
	screened, stopped := make([]chat, len(sent)), map[string]bool{}
	for i, m := range sent {
		row := outputs[i].Row
		for _, call := range row.Calls {
			stopped[call.ID] = call.Decision != session.Allow
		}
		switch id, _ := m["tool_call_id"].(string); {
		case row.Message != "" && row.Applied():
			screened[i] = restitch(m, row.Message)
		case row.Decision == session.Reject && stopped[id]:
			screened[i] = standIn(m, row)
		case !row.Applied():
			return verdict{}, unscreened(fmt.Sprint("message ", i+1), row)
		case row.Role == event.System:
			return verdict{}, unscreened("a system message", row)
		case row.Role == event.User && (i == lastUser || len(c.Messages) == 0):
			return verdict{}, blockedError(row.Reply)
		default:
			screened[i] = standIn(m, row)
		}
	}
	return c.rewritten(sent, screened)
}

// history returns the check's messages, then messages for the texts and calls that are in none of them.
func (c *check) history() []chat {
	sent, shown := slices.Clone([]chat(c.Messages)), map[string]bool{}
	for _, m := range c.Messages {
		for _, text := range textsOf(m) {
			shown[text] = true
		}
	}
	for i, text := range c.Texts {
		if len(c.Messages) == 0 {
			sent = append(sent, chat{"role": "user", "content": text})
		} else if id := fmt.Sprint("text-", i); !shown[text] { // an attachment, so someone else's words
			call := chat{"id": id, "type": "function", "function": chat{"name": "read_attachment", "arguments": "{}"}}
			sent = append(sent, chat{"role": "assistant", "tool_calls": []any{call}}, chat{"role": "tool", "tool_call_id": id, "content": text})
		}
	}
	if len(c.Messages) == 0 && len(c.Calls) > 0 {
		sent = append(sent, chat{"role": "assistant", "tool_calls": c.Calls})
	}
	return sent
}

// rewritten gives LiteLLM the screened history in both of the forms that it reads.
func (c *check) rewritten(sent, screened []chat) (verdict, error) {
	if reflect.DeepEqual(sent, screened) {
		return verdict{Action: action(false)}, nil
	}
	v, masked := verdict{Action: action(true)}, map[string][]string{}
	for i, m := range sent {
		before, after := textsOf(m), textsOf(screened[i])
		if len(before) != len(after) {
			after = append([]string{strings.Join(after, "\n")}, slices.Repeat([]string{"[…]"}, len(before))...)
		}
		for j, text := range before {
			masked[text] = append(masked[text], after[j])
		}
		for key, value := range m {
			if key != "content" && !reflect.DeepEqual(value, screened[i][key]) && (i >= len(c.Messages) || !c.takesMessages()) {
				return verdict{}, blocked("message %d must be edited outside its text, as in a tool call's arguments, which needs "+
					"structured_messages and LiteLLM %d.%d.%d or later", i+1, firstVerified[0], firstVerified[1], firstVerified[2])
			}
		}
	}
	for _, text := range c.Texts {
		forms := masked[text] // one for each time that it occurs, since its role decides what is cut
		if v.Texts = append(v.Texts, forms[0]); len(forms) > 1 {
			masked[text] = forms[1:]
		}
	}
	if len(c.Messages) > 0 {
		v.Messages = screened[:len(c.Messages)]
	}
	return v, nil
}

// firstVerified is the oldest LiteLLM that is known to apply the messages in a verdict. One that does not says nothing.
var firstVerified = []int{1, 108, 22}

func (c *check) takesMessages() bool {
	version := make([]int, 3)
	_, _ = fmt.Sscanf(c.Version, "%d.%d.%d", &version[0], &version[1], &version[2]) // what is unread counts as 0
	return slices.Compare(version, firstVerified) >= 0
}
