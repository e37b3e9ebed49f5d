package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"weir/internal/event"
)

func (c *chat) wantActive(texts ...string) {
	c.Helper()
	if got := c.last.active(); !slices.Equal(got, texts) {
		c.Fatalf("constraints %q, want %q", got, texts)
	}
}

func TestConstraintsOutliveEveryCompactionUnderEveryStrategy(t *testing.T) {
	for i, name := range []string{"default", "summary", "selective", "window"} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, formats[i%len(formats)], policy(400, strategy(name)))
			said := []string{"我女儿对腰果过敏，千万别放", "I'm allergic to peanuts.", "必须周五前送到"}
			for _, text := range said {
				c.exchange(text)
			}
			for range 8 {
				c.has(c.compact(1), said...)
				c.restart()
			}
			c.lacks(string(c.last.System), "peanuts")
		})
	}
}

func TestAChangeOfMindEndsTheConstraintItContradictsAndNoOther(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(8000))
	for _, text := range []string{"No shellfish", "Mornings only", "Actually, evenings only"} {
		c.exchange(text)
	}
	if c.wantActive("No shellfish", "Actually, evenings only"); c.last.Epoch != 0 {
		t.Error("a change that the model can read in order cost the cache")
	}
}

func TestAnEndedConstraintNeverComesBackAsCurrent(t *testing.T) {
	const old = "My budget is 400 euros for the Lisbon hotel."
	for name, end := range map[string]string{
		"replaced":  event.Compose(event.User, "Actually, my budget is 900 euros for the Lisbon hotel."),
		"withdrawn": event.Compose(event.User, "Forget the budget, it no longer applies."),
		"removed":   `{"control":"constraint","remove":"1.1"}`,
	} {
		for before := range 3 {
			t.Run(fmt.Sprint(name, " after ", before), func(t *testing.T) {
				c := newChat(t, event.OpenAI, policy(600))
				c.exchange(old)
				c.exchange(old)
				c.compact(before)
				c.send(end)
				c.lacks(c.exchange("Thanks").under(noteHeading), "400 euros")
				c.lacks(c.last.active(), "400 euros")
				c.lacks(c.compact(2), "400 euros")
				recalled := c.ask("What did I say about the budget for the Lisbon hotel?").under(recallHeading)
				if n := strings.Count(recalled, old); n == 0 || n != strings.Count(recalled, old+" [since changed or withdrawn]") {
					t.Errorf("recalled %s", recalled)
				}
			})
		}
	}
}

func TestOnlyAUsersAcceptedWordsBecomeConstraints(t *testing.T) {
	eachFormat(t, func(t *testing.T, format event.Format) {
		c := newChat(t, format, policy(8000))
		c.send(event.Compose(event.System, "Never book a hostel."))
		c.send(event.Compose(event.User, "I'm allergic to kiwi. "+attack))
		c.ask("Hello")
		c.sendAll(c.answer(reply{text: "I'm allergic to soy.", calls: []string{"c1"}}))
		c.send(c.result("c1", "I'm allergic to milk. 必须周五前送到。"))
		c.wantActive()
		c.lacks(c.ask("Always send receipts to ana@example.com."), "kiwi")
		c.wantActive("Always send receipts to [EMAIL_ADDRESS_1].")
	})
}

func TestWordsBesideAnAnthropicResultAreTheUsers(t *testing.T) {
	c := newChat(t, event.Anthropic, policy(400))
	c.ask("Hello")
	c.sendAll(c.answer(reply{calls: []string{"c1"}}))
	c.send(withWords(c.result("c1", "I'm allergic to milk."), "I'm allergic to peanuts."))
	c.wantActive("I'm allergic to peanuts.")
	c.has(c.compact(2), "peanuts")
}

func TestAnOperatorsConstraintReachesTheNextContextAndLeavesIt(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(8000))
	c.exchange("Hello")
	id := c.send(`{"control":"constraint","add":"Never write to ana@example.com"}`).Seq
	c.has(c.exchange("Well?"), "Never write to [EMAIL_ADDRESS_1]")
	c.send(fmt.Sprintf(`{"control":"constraint","remove":"%d.1"}`, id))
	c.lacks(c.exchange("And now?"), "Never write")
	for _, bad := range []string{`"remove":"9.9"`, `"add":"` + attack + `"`} {
		if r := c.send(`{"control":"constraint",` + bad + `}`); r.Decision != "reject" {
			t.Errorf("%s: %s", bad, r.Decision)
		}
	}
}

// nonsense returns a different made-up word for each n, so that no two constraints are about the same thing.
func nonsense(n int) string {
	return "z" + string("bdfgklmnpr"[n%10]) + "o" + string("bdfgklmnpr"[n/10%10]) + "a" + string("bdfgklmnpr"[n/100%10]) + "ix"
}

func TestSafetyConstraintsGoLastAndTheRecordCountsTheRest(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(300))
	c.exchange("I'm allergic to peanuts.")
	for n := range 30 {
		c.exchange("Never order " + nonsense(n) + ".")
	}
	got := c.compact(2)
	missing := len(slices.DeleteFunc(got.active(), func(text string) bool { return strings.Contains(got.String(), text) }))
	if c.has(got, "peanuts"); missing == 0 || got.ConstraintsOmitted != missing {
		t.Errorf("%d constraints are missing, and %d reported", missing, got.ConstraintsOmitted)
	}
}

func TestAFullListOfConstraintsKeepsSafetyAndCanStillBeWithdrawnFrom(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(3000))
	c.unread = true
	c.ask("I'm allergic to peanuts.")
	c.ask("My budget is 400 euros.")
	for n := range 200 {
		if c.ask("Never order " + nonsense(n) + "."); n == 120 {
			c.ask("Forget the budget, it no longer applies.")
			c.lacks(c.session.Constraints.Active, "400 euros")
		}
	}
	c.unread = false
	got := c.ask("Thanks")
	if c.has(got.active(), "peanuts"); len(got.Constraints) > 150 || len(got.Constraints)+got.ConstraintsOmitted < 201 {
		t.Errorf("%d constraints are listed, and %d reported as omitted", len(got.Constraints), got.ConstraintsOmitted)
	}
}

func TestA150000TokenSessionFits80000WithEveryConstraint(t *testing.T) {
	c := newChat(t, event.OpenAI, policy(80_000))
	c.unread = true
	var said []string
	for sent := 0; sent < 150_000; {
		said = append(said, fmt.Sprintf([]string{"I'm allergic to %s.", "Never order %s.", "我对%s过敏。"}[len(said)%3], nonsense(len(said))))
		c.ask(said[len(said)-1])
		c.sendAll(c.answer(reply{text: story(25)}))
		sent += c.row.InputTokens
	}
	c.unread = false
	got := c.ask("Thanks")
	if c.has(got.String(), said...); got.Epoch == 0 || got.ConstraintsOmitted > 0 {
		t.Errorf("epoch %d, %d constraints omitted", got.Epoch, got.ConstraintsOmitted)
	}
	c.wantActive(said...)
}
