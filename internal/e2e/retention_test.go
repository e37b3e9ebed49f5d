package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestRetentionEmptiesBothDatabasesAndACachedSessionStartsAfresh(t *testing.T) {
	s := newSite(t)
	s.configure("retention: 4s")
	a, _ := s.privacyPair()
	s.produce(0, privacyChat("", "u-osei", "osei", 4)...)
	s.settle()
	restore := object{"session_id": "osei", "text": "[EMAIL_ADDRESS_1]"}
	s.restore(a, restore)
	s.awaitAudit(`SELECT count() FROM audit_restores`, 1)
	busy := 0
	eventually(t, "the idle session to expire", func() bool {
		busy++
		s.produce(3, say("busy", "Still here."))
		s.settle()
		return s.privacyTraces("osei") == ""
	})
	equal(t, "a session in use", s.postgres(eraseSessions), fmt.Sprint("busy ", busy))
	status, _ := s.restore(a, restore)
	equal(t, "a restore after", status, http.StatusNotFound)

	s.produce(0, say("osei", "Write to bo@example.com"))
	s.settle()
	_, got := s.restore(a, restore)
	equal(t, "the new vault", got.Text, "bo@example.com")
	last := s.records("osei", 5)[4]
	equal(t, "seq", last.Seq, 1)
	lacks(t, "the new context", last.raw, "peanuts")
}

func TestRetentionIsSetOnTheTopicsThatWeirCreates(t *testing.T) {
	s := newSite(t)
	s.configure("kafka: {event_retention: 2h}")
	s.run("migrate")
	topics, err := s.admin.DescribeTopicConfigs(s.ctx(), s.events, s.context, s.audit)
	check(t, err)
	got := map[string]string{}
	for _, topic := range topics {
		for _, config := range topic.Configs {
			got[topic.Name+config.Key] = config.MaybeValue()
		}
	}
	for topic, want := range map[string]string{s.events: "7200000 1800000", s.context: "604800000 151200000", s.audit: "604800000 151200000"} {
		equal(t, topic, got[topic+"retention.ms"]+" "+got[topic+"segment.ms"], want)
	}
}

func TestAnUnansweredReviewExpiresAsOneDenialOnItsPartition(t *testing.T) {
	s := newSite(t)
	s.configure(`profiles: {default: {tools: {review_timeout: 2s, rules: [{id: refunds, when: 'tool == "refund"', decision: review, reason: ask}]}}}`)
	a, b := s.privacyPair()
	hold := func(partition int32, session, id string) {
		held := call(id, "refund", object{"amount": 900})
		held["session_id"] = session
		s.produce(partition, say(session, "Please refund my order."), encode(held))
	}
	expectDenial := func(session string) {
		t.Helper()
		eventually(t, "the reviews to expire", func() bool { s.settle(); return s.postgres(`SELECT kind FROM duties`) == "" })
		denial := s.records(session, 3)[2]
		equal(t, "the decision", denial.Decision, "block")
		contains(t, "the denial", denial.raw, "policy.review.expired", `"context"`)
		lacks(t, "the denial", denial.raw, "split_session")
	}
	ids := []string{"c1", eraseAwkward, "调用", strings.Repeat("c", 256)}
	for i, id := range ids {
		hold(int32(i), fmt.Sprint("s-", i), id)
	}
	hold(0, "answered", "c1")
	s.produce(0, encode(object{"session_id": "answered", "control": "approval", "call_id": "c1", "approved": true}))
	for i := range ids {
		expectDenial(fmt.Sprint("s-", i))
	}
	equal(t, "an answered review", s.records("answered", 3)[2].Decision, "allow")

	hold(1, "restart", "c1")
	s.settle()
	a.stop()
	b.stop()
	s.privacyPair()
	expectDenial("restart")
	s.awaitAudit(`SELECT DISTINCT uniqExact(partition), count() FROM audit_events GROUP BY session_id`, "1 3")
	equal(t, "sessions", len(strings.Split(s.postgres(eraseSessions), "\n")), 6)
}
