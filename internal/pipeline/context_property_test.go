package pipeline_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/summarize"
)

var conversations = flag.Int("conversations", 60, "how many random conversations the property test runs")

// TestEveryContextIsDueWithinBudgetValidAndRepeatable runs one conversation for each seed. The checks on each
// record are in chat.send.
func TestEveryContextIsDueWithinBudgetValidAndRepeatable(t *testing.T) {
	for seed := range *conversations {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 6)), open: waiting{}}
			g.chat = newChat(t, formats[seed%len(formats)], g.policy())
			knowledge := summarize.NewKnowledge([]string{"faq.md"}, []string{sentences[0]})
			if g.oneIn(4) {
				g.around.Knowledge = func(_, _ string) *summarize.Knowledge { return knowledge }
			}
			for len(g.stored) < 50 {
				g.step()
			}
			g.restart()
			clear(readings)
		})
	}
}

type generator struct {
	*rand.Rand
	*chat
	open waiting
	due  bool // the last record had a context
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) policy() pipeline.Options {
	profile := func(c *pipeline.ContextOptions) {
		c.Budget = pick(g, 100, 100+g.IntN(200), 300+g.IntN(700), 300+g.IntN(700), 1000+g.IntN(3000))
		c.Strategy = pick(g, "default", "default", "summary", "selective", "window", "adaptive")
		c.Handoff = pick(g, summarize.KeepHistory, summarize.DropTools, summarize.NestHistory)
		c.Encoding, c.MaxMessages = pick(g, "o200k", "o200k", "cl100k"), pick(g, 0, 0, 0, 0, 1+g.IntN(8))
		c.Margin = pick(g, nil, nil, new(0.0), new(0.5))
		c.Instructions.Default = pick(g, "", "", "You are a travel agent.", strings.Repeat("Quote prices in euros. ", 40))
		c.Instructions.Stages = map[string]string{"pay": "Take the payment."}
	}
	options := policy(0, profile, profile)
	options.Limits.RecordBytes = 256 << 10
	options.Tiers = map[string]pipeline.Tier{"free": {Budget: 150}, "plus": {}}
	return options
}

var sentences = []string{
	"The kettle has a warranty of two years.", "Order 5521 was booked for the Lisbon office.", "Where is the kettle now?",
	"What did I say about the warranty?", "I'm allergic to peanuts.", "Mornings only.", "Actually, evenings only.",
	"My budget is 400 euros.", "Write to ana@example.com about it.", "He said \"fine\"\n\tand left 😀 <b>\\</b>.", "ok",
	"我对花生过敏。", "必须周五前送到。", "订单已经从宁波仓库发出，预计三天后到达苏州。", "我之前说过哪个仓库？",
}

func (g *generator) text() string {
	parts := make([]string, pick(g, 1, 1, 1, 1, 1, 2, 2, 3, 6, 6, 25, 150))
	for i := range parts {
		parts[i] = pick(g, sentences...)
	}
	return strings.Join(parts, " ")
}

// expect sends an event. Its record must have a context exactly when turn, which sees the record, says so.
func (g *generator) expect(body string, turn func(record) bool) {
	r := g.send(body)
	if g.due = r.Context != nil; r.Decision == "reject" || g.due != turn(r) {
		g.Fatalf("event %d: %s, context %t, after %.300s", r.Seq, r.Decision, g.due, body)
	}
}

func never(record) bool { return false }

// movesOn is for an event that, if accepted, ends the wait for any results.
func (g *generator) movesOn(r record) bool {
	if r.Decision == "block" || r.Decision == "review" {
		return false
	}
	clear(g.open)
	return true
}

func (g *generator) step() {
	switch {
	case g.oneIn(5):
		g.interrupt()
	case len(g.open) > 0 && !g.oneIn(10):
		g.toolResult()
	case g.due && !g.oneIn(8), g.oneIn(12):
		g.modelTurn()
	case g.oneIn(10):
		g.expect(g.picture(g.text(), pick(g, 100, 100, 40_000)), g.movesOn)
	default:
		g.expect(event.Compose(event.User, g.text()), g.movesOn)
	}
}

func (g *generator) interrupt() {
	due := g.due
	switch g.IntN(10) {
	case 0, 1:
		g.expect(event.Compose(event.System, pick(g, "Be brief.", g.text())), never)
	case 2:
		g.expect(`{"control":"handoff","profile":"`+pick(g, "agent", "default")+`"}`, g.movesOn)
		return
	case 3:
		g.expect(`{"control":"stage","stage":"`+pick(g, "pay", "browse")+`","tier":"`+pick(g, "free", "plus", "plus")+`"}`, never)
	case 4:
		g.expect(`{"control":"constraint","add":"Never book a `+pick(g, "hostel", "ferry")+`."}`, never)
	case 5, 6:
		for range pick(g, 1, 3) {
			g.expect(event.Compose(event.User, attack), never)
		}
	case 7, 8:
		g.expect(`{"control":"reset_risk"}`, never)
	case 9:
		g.restart()
		g.lag = pick(g, 0, g.lag+60e9)
	}
	g.due = due
}

func (g *generator) modelTurn() {
	var r reply
	if g.due && !g.oneIn(3) {
		r.over = g.last
	}
	for _, n := range g.Perm(40)[:pick(g, 0, 0, 0, 0, 1, 1, 2, 3, 3, 12)] {
		if id := fmt.Sprint("c", n%13); !slices.Contains(r.calls, id) && (g.format != event.Responses || !g.open[id]) {
			r.calls = append(r.calls, id)
		}
	}
	if r.input = pick(g, "", "", "", table(30)); len(r.calls) == 0 || g.oneIn(3) {
		r.text = g.text()
	}
	for i, body := range g.answer(r) {
		if i > 0 && g.oneIn(10) {
			g.expect(event.Compose(event.System, "Be kind."), never)
		}
		g.expect(body, func(r record) bool {
			if g.format != event.Responses || r.Message == nil {
				clear(g.open)
			}
			for _, call := range r.Calls {
				if call.Decision != "block" {
					g.open[call.ID] = true
				}
			}
			return r.Message != nil && len(r.Calls) > 0 && len(g.open) == 0
		})
	}
}

func (g *generator) toolResult() {
	id := pick(g, slices.Sorted(maps.Keys(g.open))...)
	body := g.result(id, pick(g, "", "done", g.text(), table(2), table(20), table(200), attack))
	if delete(g.open, id); g.format == event.Anthropic && g.oneIn(6) {
		body = withWords(body, g.text())
		clear(g.open)
	}
	g.expect(body, func(record) bool { return len(g.open) == 0 })
}

func TestARecordFitsItsTopicWhateverTheBudget(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		options := policy(pipeline.MaxBudget)
		options.Limits.RecordBytes = 256 << 10
		c := newChat(t, format, options)
		for range 3 {
			c.send(c.picture("This one?", 70_000))
		}
		c.send(c.picture("Or this?", 900_000))
		var text strings.Builder
		for n := range 5000 {
			fmt.Fprintf(&text, "Write to a%d@example.com. ", n)
		}
		c.ask(text.String())
		c.sendAll(c.answer(reply{calls: []string{"c1"}}))
		c.has(c.send(c.result("c1", table(6000))).Context, cutMarker)
	})
}
