package pipeline

import (
	"cmp"
	"slices"
	"time"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
	"weir/internal/summarize"
	"weir/internal/summarize/constraint"
)

// stub answers a call in its tool's place.
func (t *step) stub(call session.Call, text string) {
	json := event.Stub(t.row.Format, call.ID, text, call.Custom)
	t.row.Turns = append(t.row.Turns, t.profile.counter.Written(event.Tool, json, session.Continues))
	if call.Seq != t.row.Seq {
		t.row.Answered = append(t.row.Answered, call.ID)
	}
}

// stubOpenCalls closes the calls that the conversation has moved on from.
func (t *step) stubOpenCalls() {
	for _, call := range t.s.Open {
		switch {
		case slices.Contains(t.row.Answered, call.ID):
		case call.Decision == session.Review:
			t.note(detect.KindPolicy, typeToolCall, ruleAbandoned, false)
			t.stub(call, "[The call was denied: the conversation went on before it was approved.]")
		default:
			t.stub(call, "[The call got no result.]")
		}
	}
}

// openWithUser lets a session start with a greeting, though Anthropic wants a user to speak first.
func (t *step) openWithUser() {
	if t.row.Format == event.Anthropic && !slices.ContainsFunc(t.s.Window.Turns, func(turn session.Turn) bool { return turn.Role != event.System }) {
		t.row.Turns = append(t.row.Turns, t.profile.counter.Say(event.User, "[The conversation begins.]", 0))
	}
}

// addTurns adds the message to the window, with the stubs that keep it valid, and reports whether it is now the
// model's turn.
func (t *step) addTurns(m *event.Message) (turn bool, err *event.Error) {
	row, window := t.row, t.s.Window.Turns
	json, rest := m.Request(row.Format)
	if json == "" {
		if m.Role == event.User {
			return false, event.Errorf("invalid_message", "the message is empty, which its provider refuses")
		}
		return false, nil
	}
	add := func(role event.Role, json string, marks session.Marks) {
		turn := session.Turn{Seq: row.Seq, Role: role, Marks: marks | t.profile.counter.Mark()}
		root := m.Root
		if json != m.JSON {
			turn.JSON, root = json, jsontree.Index(json)
		}
		if t.s.ledger.Stated(row) {
			turn.Marks |= session.Constraining
		}
		turn.Tokens = t.profile.counter.Message(root)
		row.Turns, row.InputTokens = append(row.Turns, turn), row.InputTokens+turn.Tokens
	}
	switch m.Role {
	case event.System:
		// A client that sends its system prompt with every turn would otherwise start an epoch with every turn.
		if row.Format != event.Anthropic || lastSystem(window) != json {
			add(event.System, json, 0)
		}
	case event.User:
		t.stubOpenCalls()
		if t.profile.has[stageInjection] && t.unfinished(m.Prose()) {
			add(event.User, json, session.Unfinished)
		} else {
			add(event.User, json, 0)
		}
		return true, nil
	case event.Tool:
		row.Answered = m.Results
		if add(event.Tool, json, session.Continues); rest != "" {
			t.stubOpenCalls()
			add(event.User, rest, session.Continues|session.Joins)
		}
		return len(row.Answered) == len(t.s.Open), nil
	case event.Assistant:
		var marks session.Marks
		if row.Format != event.Responses {
			t.stubOpenCalls()
			t.openWithUser()
		} else if len(t.s.Open) > 0 || len(window) > 0 && window[len(window)-1].Role == event.Assistant { // items of one answer
			marks = session.Continues
		}
		if m.Reasoning() {
			marks |= session.Reasoning
		} else if len(m.Opaque) > 0 {
			marks |= session.Signed
		}
		if len(m.Calls) > 0 {
			marks |= session.Calling
		}
		add(event.Assistant, json, marks)
		for _, call := range row.Calls {
			if call.Decision == session.Block {
				t.stub(call, "[The call was blocked: "+call.Reason+".]")
			}
		}
		waiting := slices.ContainsFunc(row.Calls, func(c session.Call) bool { return c.Decision != session.Block })
		return len(row.Calls) > 0 && !waiting && len(row.Answered) == len(t.s.Open), nil
	}
	return false, nil
}

func lastSystem(turns []session.Turn) string {
	for _, turn := range slices.Backward(turns) {
		if turn.Role == event.System {
			return turn.JSON
		}
	}
	return ""
}

// extractConstraints reads only what the user wrote, and never a tool's result.
func (t *step) extractConstraints(m *event.Message) {
	if !t.profile.has[stageConstraints] {
		return
	}
	prose := m.Prose()
	if prose == "" {
		return
	}
	text := t.in.tokenise(prose)
	t.s.ledger.Read(t.row, t.s.Constraints.Active, text, constraint.Extract(text, constraintModel()), t.constraintLimit())
}

// constraintLimit keeps the list, which every context repeats, in proportion to the context and the record.
func (t *step) constraintLimit() int {
	const least, tokensEach, bytesEach = 150, 20, 16 * 400
	return min(max(least, t.budget()/tokensEach), t.RecordBytes/bytesEach)
}

func (t *step) tier() Tier { return t.tiers[cmp.Or(t.row.Tier, t.s.Tier)] }

func (t *step) budget() int { return cmp.Or(t.tier().Budget, t.profile.Context.Budget) }

// fit makes the window, which has the row's turns by now, into a context.
func (t *step) fit() {
	// Anthropic publishes no tokenizer; its counts run about this much above o200k's.
	const anthropicMargin = 0.2
	const defaultShedAfter = 30 * time.Second
	p, row := t.profile, t.row
	margin := 0.0
	if p.Context.Margin != nil {
		margin = *p.Context.Margin
	} else if row.Format == event.Anthropic {
		margin = anthropicMargin
	}
	row.Budget = t.budget()
	request := summarize.Request{
		Counter: p.counter, Strategy: p.strategy, Instructions: p.instructionsFor(&t.s.State), Abstract: t.abstract(),
		Tokens: int(float64(row.Budget-p.Context.ReplyTokens) / (1 + margin)), Bytes: t.RecordBytes * 2 / 5, Messages: p.Context.MaxMessages,
	}
	if p.Context.Strategy == adaptiveStrategy && t.in.Lag > cmp.Or(t.tier().ShedAfter, defaultShedAfter) {
		request.Strategy, row.Fallbacks = summarize.Strategies["window"], append(row.Fallbacks, "window_under_lag")
	} else if p.Context.Knowledge != "" && t.Knowledge != nil {
		request.Knowledge = t.Knowledge(t.in.Tenant, p.Context.Knowledge)
	}
	if row.Control == event.Handoff {
		request.Handoff = p.Context.Handoff
	}
	row.Rewrite, row.Recall = summarize.Fit(&t.s.State, &t.s.memory, &request)
	t.noteSummaryFallback(request.Abstract)
}
