package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/twmb/franz-go/pkg/kgo"
)

var securitySecret = strings.Repeat("s3cr", 8)

var securityConfig = `
auth: {secret: ` + securitySecret + `, algorithms: [HS256], leeway: 0s}
tiers:
  small: {daily_tokens: 5}
profiles:
  clinic: {consent: {purpose: triage, without: refuse}}
`

func securitySigned(method jwt.SigningMethod, key any, user, session string, more object) string {
	claims := jwt.MapClaims{"sub": user, "sid": session, "exp": time.Now().Add(time.Hour).Unix(), "scope": "role:user control:consent"}
	maps.Copy(claims, more)
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	if err != nil {
		panic(err)
	}
	return token
}

func securityToken(user, session string, more object) string {
	return securitySigned(jwt.SigningMethodHS256, []byte(securitySecret), user, session, more)
}

func securityEvent(session string, more object) string {
	event := object{"session_id": session}
	if maps.Copy(event, more); event["control"] == nil {
		event["role"], event["content"] = "user", "Hello"
	}
	return encode(event)
}

// securityProduce publishes values with a token, and with a timestamp of the producer's unless that is zero.
func (s *site) securityProduce(partition int32, token string, stamp time.Time, values ...string) {
	s.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		r := &kgo.Record{Topic: s.events, Partition: partition, Value: []byte(value), Timestamp: stamp}
		if token != "" {
			r.Headers = []kgo.RecordHeader{{Key: "authorization", Value: []byte("Bearer " + token)}}
		}
		records = append(records, r)
	}
	check(s.t, s.kafka.ProduceSync(s.ctx(), records...).FirstErr())
}

// securityExpect checks each session's records: the type of a refusal's finding, or else the decision.
func (s *site) securityExpect(want map[string]string) {
	s.t.Helper()
	s.settle()
	published := s.published()
	for session, outcomes := range want {
		var got []string
		for _, r := range published[session] {
			if r.Decision == "block" && r.Seq == 0 {
				r.Decision = fmt.Sprint(decode[object](s.t, r.raw)["findings"].([]any)[0].(object)["type"])
			}
			got = append(got, r.Decision)
		}
		equal(s.t, "session "+session, strings.Join(got, " "), outcomes)
	}
}

func (s *site) securityCreateEvents(timestamps string) {
	s.t.Helper()
	_, err := s.admin.CreateTopic(s.ctx(), partitions, -1, map[string]*string{"message.timestamp.type": &timestamps}, s.events)
	check(s.t, err)
}

func (s *site) securityStartBoth() {
	s.t.Helper()
	s.launch("a")
	s.launch("b")
	s.awaitMembers(2)
}

func TestSecurityHoldsOnEveryInstance(t *testing.T) {
	site := newSite(t)
	site.configure(securityConfig)
	site.securityCreateEvents("LogAppendTime")
	var now time.Time

	site.securityStartBoth()

	worker := func(id string) string {
		return securityToken("worker", "", object{"service": true, "jti": id, "scope": "role:* control:*"})
	}
	s := site
	promise := func(name string, test func()) {
		t.Run(name, func(t *testing.T) {
			s = new(*site)
			s.t = t
			test()
		})
	}

	promise("backdating gains nothing", func() {
		earlier := time.Now().Add(-time.Hour)
		token := securityToken("ana", "backdated", object{"exp": earlier.Add(time.Minute).Unix()})
		s.securityProduce(0, token, earlier, securityEvent("backdated", object{"time": earlier.Unix()}))
		s.securityExpect(map[string]string{"backdated": "expired_token"})
	})

	promise("only a good token of the owner gets in", func() {
		want := map[string]string{}
		for p := range int32(partitions) {
			session := fmt.Sprint("tokens-", p)
			for _, token := range []string{
				"",
				securitySigned(jwt.SigningMethodHS256, []byte(securitySecret+"x"), "ana", session, nil),
				securitySigned(jwt.SigningMethodHS512, []byte(securitySecret), "ana", session, nil),
				securitySigned(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "ana", session, nil),
				securityToken("ana", "other", nil),
				securityToken("ana", session, nil),
				securityToken("bo", session, nil),
			} {
				s.securityProduce(p, token, now, securityEvent(session, object{"event_id": "e1"}))
			}
			want[session] = "no_token invalid_token invalid_token invalid_token wrong_session allow not_owner"
		}
		s.securityExpect(want)
	})

	promise("a revoked session or token is refused everywhere", func() {
		s.securityProduce(0, worker("w1"), now, securityEvent("ended", object{"control": "revoke"}), say("ended", "Hello"),
			securityEvent("own", object{"control": "revoke", "token_id": "w1"}), say("own", "Hello"))
		s.settle()
		want := map[string]string{"ended": "allow session_revoked", "own": "allow revoked_token"}
		for p := range int32(partitions) {
			session := fmt.Sprint("revoked-", p)
			s.securityProduce(p, worker("w1"), now, say(session, "Hello"))
			s.securityProduce(p, worker("w2"), now, say(session, "Hello"))
			want[session] = "revoked_token allow"
		}
		s.securityExpect(want)
		for p := range int32(partitions) {
			s.securityProduce(p, securityToken("ana", "ended", nil), now, say("ended", "Hello"))
			s.settle()
		}
		for _, r := range s.records("ended", 2+partitions) {
			lacks(s.t, "a record of the revoked session", r.raw, `"message"`)
		}
	})

	promise("operator commands need no token and a made-up signature is none", func() {
		s.pipe(say("operated", "Hello"), "send", "--token", securityToken("ana", "operated", nil))
		s.settle()
		s.run("reset-risk", "--session", "operated")
		s.run("constraints", "add", "--session", "operated", "No nuts.")
		check(s.t, s.kafka.ProduceSync(s.ctx(), &kgo.Record{
			Topic: s.events, Value: []byte(say("unsigned", "Hello")), Headers: []kgo.RecordHeader{{Key: "weir-signature", Value: []byte("00")}},
		}).FirstErr())
		s.securityExpect(map[string]string{"operated": "allow allow allow", "unsigned": "no_token"})
	})

	promise("tenants share nothing", func() {
		for _, tenant := range []string{"acme", "zenith"} {
			// The jti is one that was revoked, in no tenant.
			token := securityToken("user-"+tenant, "shared", object{"tenant": tenant, "jti": "w1"})
			s.securityProduce(1, token, now, encode(object{
				"session_id": "shared", "tenant": tenant, "event_id": "e1", "role": "user", "content": "Mail " + tenant + "@example.com",
			}))
		}
		s.securityProduce(1, securityToken("user-acme", "shared", object{"tenant": "zenith"}), now, securityEvent("shared", object{"tenant": "acme"}))
		s.securityExpect(map[string]string{"shared": "sanitize sanitize wrong_session"})
		second := s.records("shared", 3)[1]
		equal(s.t, "the second tenant's", fmt.Sprint(second.Seq, " ", second.text()), "1 Mail [EMAIL_ADDRESS_1]")
		lacks(s.t, "the second tenant's record", second.raw, "acme")
	})

	promise("a daily limit holds across instances and a session with no tier has none", func() {
		want := map[string]string{}
		for p := range int32(partitions) {
			limited, free := fmt.Sprint("daily-", p), fmt.Sprint("free-", p)
			s.securityProduce(p, securityToken("cy", limited, object{"tier": "small"}), now, say(limited, "Hello, where is my parcel now?"))
			s.securityProduce(p, securityToken("cy", free, nil), now, say(free, "Hello"), say(free, "Hello"))
			s.settle()
			want[limited], want[free] = "daily_tokens", "allow allow"
		}
		want["daily-0"] = "allow"
		s.securityExpect(want)
		s.awaitAudit(`SELECT session_id FROM audit_events WHERE has(shadow_hits, 'limit.daily_alert')`, "daily-0")
	})

	promise("audit rows have the purpose and the consent", func() {
		consent := func(granted bool) string {
			return securityEvent("clinic", object{"control": "consent", "granted": granted, "consent_id": "form-7"})
		}
		hello := say("clinic", "Hello")
		s.securityProduce(2, securityToken("di", "clinic", object{"profile": "clinic"}), now, hello, consent(true), hello, consent(false), hello)
		s.awaitAudit(`SELECT concat(decision, ':', purpose, ':', consent) FROM audit_events WHERE session_id = 'clinic' ORDER BY offset`,
			"block:triage:\nallow:triage:form-7\nallow:triage:form-7\nallow:triage:\nblock:triage:")
	})
}

func TestSecurityABacklogKeepsHonestTokensValidAndNoBackdatedOne(t *testing.T) {
	s := newSite(t)
	s.configure(securityConfig)
	s.securityCreateEvents("LogAppendTime")
	s.securityProduce(0, "", time.Time{}, say("warm-up", "Hello")) // so that connecting takes none of the token's life
	expiry := time.Now().Add(3 * time.Second).Truncate(time.Second)
	token, earlier := securityToken("ana", "s", object{"exp": expiry.Unix()}), expiry.Add(-time.Minute)
	s.securityProduce(0, token, time.Time{}, say("s", "Hello"))
	time.Sleep(time.Until(expiry) + 10*time.Millisecond)
	s.securityProduce(0, token, earlier, securityEvent("s", object{"time": earlier.Unix()}))
	s.securityStartBoth()
	s.securityExpect(map[string]string{"s": "allow expired_token"})
}

// The topic keeps the producer's timestamps, so that the test can choose each event's minute.
func TestSecurityRateHoldsAcrossInstancesAndADrainedBacklogTripsNone(t *testing.T) {
	s := newSite(t)
	s.configure("tiers: {slow: {messages_per_minute: 3}, pro: {}}")
	s.securityCreateEvents("CreateTime")
	start := time.Now().Add(-30 * time.Minute).Truncate(time.Minute)
	for i := range 12 {
		s.securityProduce(0, "", start.Add(time.Duration(i)*20*time.Second), securityEvent("backlog", object{"user_id": "ana", "tier": "slow"}))
	}
	// A duplicate names another tier, in the same batch as the events that would gain by it.
	hello := say("sly", "Hello")
	s.securityProduce(1, "", start, securityEvent("sly", object{"tier": "slow", "event_id": "e1"}),
		securityEvent("sly", object{"tier": "pro", "event_id": "e1"}), hello, hello, hello)
	s.securityStartBoth()
	want := map[string]string{"backlog": strings.TrimSpace(strings.Repeat("allow ", 12)), "sly": "allow duplicate allow allow message_rate"}
	for p, outcome := range []string{"allow allow", "allow message_rate", "message_rate message_rate", "message_rate message_rate"} {
		session := fmt.Sprint("rate-", p)
		event := securityEvent(session, object{"user_id": "bo", "tier": "slow"})
		s.securityProduce(int32(p), "", start, event, event)
		s.settle()
		want[session] = outcome
	}
	s.securityProduce(3, "", start, securityEvent("elsewhere", object{"tenant": "acme", "user_id": "bo", "tier": "slow"}))
	want["elsewhere"] = "allow"
	s.securityExpect(want)
}

func TestSecurityRefusesATopicWithoutLogAppendTime(t *testing.T) {
	s := newSite(t)
	s.configure(securityConfig)
	s.securityCreateEvents("CreateTime")
	contains(t, "the complaint", s.refused("run"), "message.timestamp.type=LogAppendTime", s.events)
}
