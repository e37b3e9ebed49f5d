package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"weir/internal/stream"
)

// A standIn is an LLM that hangs on any text with the word "slow" until it is released, and finds one name.
type standIn struct {
	asked   output
	release func()
}

// useLLM gives the site a stand-in, which the profile "careful" asks about personal data.
func (s *site) useLLM(timeout string) *standIn {
	released := make(chan struct{})
	llm := &standIn{release: sync.OnceFunc(func() { close(released) })}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.TeeReader(r.Body, &llm.asked)) // a killed client reads no answer
		if strings.Contains(string(body), "slow") {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		found := encode(object{"values": []object{{"text": "teapot", "type": "PERSON"}}})
		_, _ = io.WriteString(w, encode(object{"choices": []object{{"finish_reason": "stop", "message": object{"content": found}}}}))
	}))
	s.t.Cleanup(server.Close)
	s.configure("llm: {url: '" + server.URL + "', model: stand-in, timeout: " + timeout + "}\n" +
		"tiers: {capped: {messages_per_minute: 5}}\nprofiles: {default: {injection: {llm: false}, context: {llm: false}}, careful: {pii: {llm: true}}}")
	return llm
}

func sayCarefully(session, text string) string {
	return encode(object{"session_id": session, "profile": "careful", "role": "user", "content": text})
}

func (s *site) awaitPublished(session string, n int) {
	s.t.Helper()
	eventually(s.t, "records of "+session, func() bool { return len(s.published()[session]) >= n })
}

func TestHangingLLMHoldsUpNoOtherSession(t *testing.T) {
	s := newSite(t)
	llm := s.useLLM("5m")
	s.start("a")
	s.produce(0, sayCarefully("held", "A slow teapot, at ana@example.com."), say("free", "One."), say("held", "Behind it."), sayCarefully("quick", "A quick teapot."))
	s.awaitPublished("quick", 1)
	s.produce(0, say("free", "Two."))
	s.awaitPublished("free", 2)
	equal(t, "records of the held session", len(s.published()["held"]), 0)

	llm.release()
	s.expectInOrder("held", "A slow [PERSON_1], at [EMAIL_ADDRESS_1].", "Behind it.")
	s.expectInOrder("quick", "A quick [PERSON_1].")
	s.expectInOrder("free", "One.", "Two.")
	s.expectCounts(5, 5)
	lacks(t, "what the LLM saw", llm.asked.String(), "ana@example.com")
}

func TestStopsWhileAnInputIsHeldLoseAndRepeatNothing(t *testing.T) {
	s := newSite(t)
	llm := s.useLLM("5m")
	a := s.start("a")
	s.produce(0, say("held", "Before it."), sayCarefully("held", "A slow teapot."), say("free", "One."), say("held", "Behind it."), `{"session_id":"bad"}`, say("free", "Two."))
	s.awaitPublished("free", 2)
	a.kill()

	a = s.start("a")
	s.produce(0, say("free", "Three."))
	s.awaitPublished("free", 3)
	a.stop()

	s.start("b")
	eventually(t, "each instance to ask", func() bool { return strings.Count(llm.asked.String(), "slow") >= 3 })
	equal(t, "records of the held session", len(s.published()["held"]), 1)
	llm.release()
	s.expectInOrder("held", "Before it.", "A slow [PERSON_1].", "Behind it.")
	s.expectInOrder("free", "One.", "Two.", "Three.")
	s.records("bad", 1)
	s.expectCounts(6, 7)
}

func TestRebalanceWhileInputsAreHeldLosesAndRepeatsNothing(t *testing.T) {
	s := newSite(t)
	llm := s.useLLM("5m")
	s.start("a")
	names := [partitions]string{"w", "x", "y", "z"}
	for partition, name := range names {
		s.produce(int32(partition), sayCarefully("held-"+name, "A slow teapot."), say("free-"+name, "One."))
		s.awaitPublished("free-"+name, 1)
	}
	s.start("b")
	s.awaitMembers(2)
	llm.release()
	for _, name := range names {
		s.expectInOrder("held-"+name, "A slow [PERSON_1].")
		s.expectInOrder("free-"+name, "One.")
	}
	s.expectCounts(2*partitions, 2*partitions)
}

func TestMoreHeldInputsThanACommitCanListLoseNothing(t *testing.T) {
	s := newSite(t)
	llm := s.useLLM("5m")
	a := s.start("a")
	var events, texts []string
	for i := range stream.MaxHeld + 50 {
		events, texts = append(events, sayCarefully("held", fmt.Sprintf("Parcel %d is slow.", i))), append(texts, fmt.Sprintf("Parcel %d is slow.", i))
	}
	s.produce(0, append(events[:stream.MaxHeld:stream.MaxHeld], say("free", "One."))...)
	s.awaitPublished("free", 1)
	s.produce(0, append(events[stream.MaxHeld:], say("free", "Two."))...)
	a.kill()
	s.start("a")
	llm.release()
	s.expectInOrder("held", texts...)
	s.expectInOrder("free", "One.", "Two.")
}

func TestTextThatTheLLMCouldNotCheckIsBlocked(t *testing.T) {
	s := newSite(t)
	s.useLLM("200ms")
	s.start("a")
	s.produce(0, sayCarefully("s", "A slow teapot."))
	r := s.records("s", 1)[0]
	equal(t, "the decision", r.Decision, "block")
	contains(t, "the record", r.raw, "pii_check_failed")
	lacks(t, "the record", r.raw, "teapot")
}

func TestALimitedUsersMessageThatWaitsAloneForTheLLMGetsItsRecord(t *testing.T) {
	s := newSite(t)
	s.useLLM("1m")
	s.start("a")
	s.send(encode(object{"session_id": "s", "profile": "careful", "tier": "capped", "role": "user", "content": "A quick teapot."}))
	s.awaitPublished("s", 1)
}
