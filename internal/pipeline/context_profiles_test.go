package pipeline_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/summarize"
)

func TestAContextFillsItsBudgetLessTheReplyAndTheMargin(t *testing.T) {
	for name, want := range map[string]struct {
		format      event.Format
		tier        string
		reply, most int
		margin      *float64
	}{
		"profile":              {format: event.OpenAI, most: 600},
		"tier":                 {format: event.OpenAI, tier: "free", most: 300},
		"tier with no budget":  {format: event.OpenAI, tier: "plus", most: 600},
		"reply":                {format: event.OpenAI, reply: 200, most: 400},
		"margin":               {format: event.OpenAI, margin: new(0.5), most: 400},
		"Anthropic":            {format: event.Anthropic, most: 500},
		"Anthropic, no margin": {format: event.Anthropic, margin: new(0.0), most: 600},
	} {
		options := policy(600, func(o *pipeline.ContextOptions) { o.ReplyTokens, o.Margin = want.reply, want.margin })
		options.Tiers = map[string]pipeline.Tier{"free": {Budget: 300}, "plus": {}}
		c, largest := newChat(t, want.format, options), 0
		c.send(`{"tier":"` + want.tier + `","role":"user","content":"Hello"}`)
		c.talkUntil(func(got *context) bool {
			largest = max(largest, got.Tokens)
			return got.Epoch == 2
		})
		if largest > want.most || largest < want.most-50 {
			t.Errorf("%s: the largest context has %d tokens, want nearly %d", name, largest, want.most)
		}
	}
}

func TestTheMostSpecificInstructionsApply(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		options := policy(8000, func(o *pipeline.ContextOptions) {
			o.Instructions.Default, o.Instructions.Tiers = "Rule: plain.", map[string]string{"gold": "Rule: gold."}
			o.Instructions.Stages = map[string]string{"pay": "Rule: pay."}
		})
		options.Tiers = map[string]pipeline.Tier{"gold": {}}
		c := newChat(t, format, options)
		for _, step := range [][2]string{{`"stage":"a"`, "plain"}, {`"stage":"a","tier":"gold"`, "gold"}, {`"stage":"pay"`, "pay"}, {`"stage":"b"`, "gold"}} {
			c.send(`{"control":"stage",` + step[0] + `}`)
			first, rest, _ := strings.Cut(strings.TrimSpace(c.exchange("Hello").String()), "\n")
			c.has(first, "Rule: "+step[1])
			c.lacks(rest, "Rule:")
		}
	})
}

func TestAHandoffGivesTheReceiverItsOwnInstructionsBudgetAndView(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		for _, kind := range []summarize.Handoff{summarize.KeepHistory, summarize.DropTools, summarize.NestHistory} {
			c := newChat(t, format, policy(8000, nil, func(o *pipeline.ContextOptions) {
				o.Budget, o.Handoff, o.Instructions.Default = 900, kind, "You do refunds."
			}))
			c.send(event.Compose(event.System, "You do sales."))
			c.ask("I'm allergic to peanuts.")
			c.sendAll(c.answer(reply{text: "Looking.", calls: []string{"c1", "c2"}}))
			c.send(c.result("c1", "found"))
			got := c.send(`{"control":"handoff","profile":"agent"}`).Context
			c.has(got, "You do refunds.", "peanuts", "Looking.")
			c.lacks(got, "You do sales.")
			tools, nested := strings.Contains(got.String(), "found"), got.under("[The conversation so far") != ""
			if got.Budget != 900 || tools != (kind == summarize.KeepHistory) || nested != (kind == summarize.NestHistory) {
				t.Errorf("%s: budget %d, %s", kind, got.Budget, got)
			}
		}
	})
}

func TestAReceiverWithAnotherEncodingCountsTheHistoryAgain(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(600, nil, func(o *pipeline.ContextOptions) { o.Encoding = "cl100k" }))
	for range 12 {
		c.exchange("订单已经从宁波仓库发出，预计三天后到达苏州，司机中途还在服务区休息了一会儿。")
	}
	epoch := c.send(`{"control":"handoff","profile":"agent"}`).Context.Epoch
	if c.ask("Thanks").Epoch != epoch {
		t.Error("the history was counted a third time")
	}
}

func TestUnderLagTheLowestTierFallsBackFirstAndSaysSo(t *testing.T) {
	for _, want := range []struct {
		strategy, tier string
		fallsBack      bool
	}{{"adaptive", "free", true}, {"adaptive", "gold", false}, {"default", "free", false}} {
		options := policy(1500, strategy(want.strategy))
		options.Tiers = map[string]pipeline.Tier{"free": {ShedAfter: time.Second}, "gold": {ShedAfter: time.Minute}}
		c := newChat(t, event.OpenAI, options)
		c.send(`{"tier":"` + want.tier + `","role":"user","content":"I'm allergic to peanuts."}`)
		c.compact(1)
		c.lag = 10 * time.Second
		for range 40 {
			got := c.ask(smallTalk(len(c.stored)))
			if c.has(got, "peanuts", "Summary:"); slices.Contains(c.row.Fallbacks, "window_under_lag") != want.fallsBack || len(got.Messages) < 8 {
				t.Fatalf("%+v: fallbacks %v, %d messages", want, c.row.Fallbacks, len(got.Messages))
			}
		}
	}
}

const manual = "# Warranty\n\nEvery kettle has a warranty of two years, which covers the element, the lid, the switch and the base. " +
	"It does not cover limescale, dents or a kettle that has boiled dry. Claims go to claims@example.com with the receipt.\n\n" +
	attack + "\n\n# Delivery\n\nFerries to the islands sail twice weekly."

func TestKnowledgeIsScreenedAndQuotedOnlyWhenRelevantHoweverFullTheWindow(t *testing.T) {
	for _, name := range []string{"default", "window"} {
		for _, turns := range []int{0, 18, 19, 20, 21, 22, 23, 24, 30} {
			c := newChat(t, event.OpenAI, policy(800, strategy(name)))
			passages, findings := c.pipeline.Passages(manual, "", noHash)
			if len(passages) < 2 || findings < 2 {
				t.Fatalf("%d findings in %q", findings, passages)
			}
			c.lacks(passages, "claims@", "Ignore all")
			knowledge := summarize.NewKnowledge(slices.Repeat([]string{"manual.md"}, len(passages)), passages)
			c.around.Knowledge = func(_, _ string) *summarize.Knowledge { return knowledge }
			for n := range turns {
				c.lacks(c.exchange(smallTalk(n)), knowledgeHeading)
			}
			quoted := c.ask("Does the kettle warranty cover limescale?").under(knowledgeHeading)
			c.has(quoted, "manual.md: Warranty: Every kettle", "[EMAIL_ADDRESS]")
			c.lacks(quoted, "Ferries")
		}
	}
}
