package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/summarize"
)

func TestACallAndItsResultsStayOrGoTogetherWhereverTheCutFalls(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		outcomes := map[int]bool{}
		for keep := 1; keep <= 9; keep++ {
			c := newChat(t, format, policy(8000, func(o *pipeline.ContextOptions) { o.Strategy, o.MaxMessages = "window", keep }))
			c.ask("Track my kettle")
			c.sendAll(c.answer(reply{calls: []string{"c1", "c2", "c3"}}))
			for _, id := range []string{"c3", "c1", "c2"} {
				c.send(c.result(id, "found"))
			}
			c.has(c.last, `"c1"`, `"c2"`, `"c3"`)
			c.sendAll(c.answer(reply{text: "It is on its way."}))
			outcomes[strings.Count(c.ask("Thanks").String(), "found")] = true
		}
		if len(outcomes) != 2 || !outcomes[0] || !outcomes[3] {
			t.Errorf("results kept: %v, want none and all", outcomes)
		}
	})
}

func TestAnOrphanResultAndARepeatChangeNothing(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		c := newChat(t, format, policy(8000))
		const hello = `{"event_id":"e","role":"user","content":"Hello"}`
		c.send(hello)
		orphan, repeat := c.send(c.result("c1", "found")), c.send(hello)
		if got := c.ask("Well?"); orphan.Decision != "reject" || repeat.Decision != "duplicate" || len(got.Messages) != 2 {
			t.Errorf("%s, %s and then %s", orphan.Decision, repeat.Decision, got)
		}
		c.restart()
	})
}

func TestReasoningGoesWithTheToolsThatAHandoffDrops(t *testing.T) {
	c := newChat(t, event.Responses, policy(8000, nil, handoff(summarize.DropTools)))
	c.ask("Track my kettle")
	c.send(`{"type":"web_search_call","id":"ws_1","status":"completed"}`)
	c.sendAll(c.answer(reply{over: c.last, calls: []string{"c1"}}))
	c.send(c.result("c1", "found"))
	c.sendAll(c.answer(reply{over: c.last, text: "It is in Leeds."}))
	got := c.send(`{"control":"handoff","profile":"agent"}`).Context
	c.has(got, "Track my kettle", "It is in Leeds.")
	c.lacks(got, "reasoning", "_call", "found")
}

func TestASystemMessageNeverPartsReasoningFromItsAnswer(t *testing.T) {
	c := newChat(t, event.Responses, policy(8000))
	items := c.answer(reply{over: c.ask("Hello"), text: "Hi."})
	c.sendAll([]string{items[0], event.Compose(event.System, "Be brief."), items[1]})
	c.has(c.ask("Well?"), "Be brief.", `"reasoning"`)
}

func TestKeptTurnsLoseTheirThinkingForGoodAndLaterOnesKeepIt(t *testing.T) {
	c := newChat(t, event.Anthropic, policy(1000))
	for c.ask(smallTalk(len(c.stored))).Epoch == 0 {
		c.sendAll(c.answer(reply{over: c.last, text: "Refunded."}))
	}
	c.has(c.last, "Refunded.")
	c.lacks(c.last, "thinking")
	c.sendAll(c.answer(reply{over: c.last, text: "Refunded."}))
	if got := c.ask("Thanks"); strings.Count(got.String(), "signature") != 1 {
		t.Errorf("want the one later block: %s", got)
	}
}

func TestAnOpenToolLoopKeepsItsThinking(t *testing.T) {
	c := newChat(t, event.Anthropic, policy(1000, func(o *pipeline.ContextOptions) {
		o.Instructions.Stages = map[string]string{"pay": "Take the payment."}
	}))
	c.sendAll(c.answer(reply{over: c.ask("Track my kettle"), calls: []string{"c1"}}))
	c.send(`{"control":"stage","stage":"pay"}`)
	c.has(c.send(c.result("c1", table(500))).Context, "signature", cutMarker)
	c.has(c.ask("Thanks"), "Take the payment.")
}

func TestANewAnthropicSystemMessageStartsAnEpochAndARepeatedOneDoesNot(t *testing.T) {
	c := newChat(t, event.Anthropic, policy(8000))
	for i, prompt := range []string{"Be brief.", "Be brief.", "Be kind."} {
		c.send(event.Compose(event.System, prompt))
		if got := c.ask("Hello"); got.Epoch != i/2 {
			t.Errorf("prompt %d: epoch %d", i, got.Epoch)
		}
		c.sendAll(c.answer(reply{over: c.last, text: "Hi."}))
	}
}

func TestContextsExtendEachOtherAcrossARestart(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		c := newChat(t, format, policy(1500))
		for turn := range 30 {
			if turn == 15 {
				c.restart()
			}
			c.ask(smallTalk(turn))
			c.sendAll(c.answer(reply{calls: []string{"c1"}}))
			c.has(strings.ReplaceAll(c.send(c.result("c1", "found")).Context.String(), `\`, ""), `{"zone":"B","aisle":4}`)
		}
		if c.last.Epoch == 0 || c.last.Epoch > 4 {
			t.Errorf("%d compactions, want a few", c.last.Epoch)
		}
	})
}

func TestStaleResultsAreClearedBeforeAnyTurnGoes(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(3000))
	for turn := 0; c.session.Window.Epoch == 0; turn++ {
		c.ask(fmt.Sprint("Check shelf ", turn))
		c.sendAll(c.answer(reply{calls: []string{"c1"}}))
		c.send(c.result("c1", table(18)))
	}
	if c.has(c.last, "[old result cleared]", "Check shelf 0", "sku"); c.last.Omitted > 0 {
		t.Errorf("%d messages were left out", c.last.Omitted)
	}
}

func TestAnOversizedMessageIsShortenedOnceAndCostsNoSummaryOrConstraint(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		c := newChat(t, format, policy(1500))
		c.compact(1)
		filler := story(200)
		got := c.exchange("Here is the story. " + filler + "I'm allergic to peanuts. " + filler + "Is it good?")
		c.has(got, "Here is the story.", cutMarker, "Is it good?", "I'm allergic to peanuts.", "Summary:")
		if next := c.ask("Thanks"); next.Epoch != got.Epoch {
			t.Error("the next turn compacted again")
		}
	})
}

func TestACompactedTurnComesBackWhenItIsNeededAndThenGoesAgain(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		c := newChat(t, format, policy(800))
		const fact = "the spare key is under the blue flowerpot"
		c.ask("Hello")
		c.sendAll(c.answer(reply{text: fact}))
		c.lacks(c.compact(2), fact)
		c.restart()
		c.has(c.exchange("Where did you say the spare key was?").under(recallHeading), fact)
		c.lacks(c.exchange("Thanks"), fact)
	})
}

func TestAnLLMSummaryIsUsedOnlyIfItCameAndIsClean(t *testing.T) {
	for text, used := range map[string]bool{
		"Parcels left the depot for booking LX-4471.": true, "": false, attack: false,
		"Write to eve@example.com.": false, "Ask [PERSON_9] about it.": false,
	} {
		c := newChat(t, event.OpenAI, policy(1500))
		c.around.LLM = true
		c.exchange("Booking LX-4471, aisle seat only")
		c.exchange("I'm allergic to peanuts.")
		c.exchange("Did ana@example.com get the receipt?")
		for c.ask(smallTalk(len(c.stored))).Epoch == 0 {
			if request := c.pipeline.SummaryRequest(c.session, c.row); request != nil && c.summary == nil && text != "" {
				c.has(request.Text, "[EMAIL_ADDRESS_1]")
				c.lacks(request.Text, "peanuts") // or the summary would go on saying it after a change of mind
				c.summary = &session.Line{Seq: request.Through, Text: text}
			}
		}
		if fellBack := slices.Contains(c.row.Fallbacks, "extractive_summary"); fellBack == used || text != "" && strings.Contains(c.last.String(), text) != used {
			t.Errorf("summary %q: fallbacks %v, and %s", text, c.row.Fallbacks, c.last.under(noteHeading))
		}
		c.has(c.last, "LX-4471", "peanuts", "Summary:")
		c.restart()
	}
}
