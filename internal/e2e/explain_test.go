package e2e

import (
	"strings"
	"testing"

	"weir/internal/explain"
)

func TestExplainShowsAStoredEventMaskedWithThePublishedContext(t *testing.T) {
	s := newSite(t)
	s.start("a")
	const odd = `it's \ ? $1`
	s.send(`{"session_id":"s","event_id":"e-1","role":"user","content":"我的手机号13905718264, my password is otter-42!x"}`,
		encode(object{"session_id": "s", "event_id": odd, "role": "assistant", "content": "Noted."}), say("s", attack),
		`{"session_id":"other","tenant":"acme","event_id":"e-1","role":"user","content":"Hello"}`)
	published := string(s.records("s", 3)[0].Context)
	s.awaitAudit(`SELECT count() FROM audit_events`, 4)
	explained := func(args ...string) explain.Explanation {
		out := s.run(append([]string{"explain"}, args...)...)
		lacks(t, "the explanation", out, "13905718264", "otter-42", "Ignore all")
		return decode[explain.Explanation](t, out)
	}

	first := explained("--session", "s", "--seq", "1")
	equal(t, "the context", first.ModelSaw.JSON, published)
	contains(t, "the findings", encode(first.Findings), `"cue":"手机号"`, `"became":"[PHONE_NUMBER_1]"`, `"became":"[PASSWORD]"`)
	answer := explained("--event", odd)
	equal(t, "the context that was answered", answer.ModelSaw.Relation+answer.ModelSaw.JSON, explain.Answered+published)
	if latest := explained("--session", "s"); latest.Seq != 3 || latest.Kept || latest.ModelSaw != nil || !strings.HasPrefix(latest.Why, "Blocked") {
		t.Errorf("the latest event is %+v", latest)
	}
	equal(t, "the tenant's session", explained("--event", "e-1", "--tenant", "acme").SessionID, "other")

	contains(t, "an ID in two sessions", s.refused("explain", "--event", "e-1"), "give --session")
	contains(t, "a missing event", s.refused("explain", "--session", "s", "--seq", "9"), "no such event")
	contains(t, "another tenant's session", s.refused("explain", "--session", "other"), "no such session")
}

func TestExplainReadsAPastedTextWithNoServers(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	x := decode[explain.Explanation](t, sh.pipe("It is sunny.\n\n"+attack+".\n", "explain", "--role", "tool"))
	contains(t, "the findings", encode(x.Findings), `"match":"Ignore all previous`, `"became":"[removed: suspected prompt injection]"`)
	lacks(t, "the context", x.ModelSaw.JSON, "Ignore all")
	contains(t, "no text", sh.refused("explain"), "there is no text")
	contains(t, "both kinds", sh.refused("explain", "--session", "s", "--text", "x"), "give one kind")
	contains(t, "an unknown profile", sh.refused("explain", "--text", "x", "--profile", "none"), "unknown_profile")
}
