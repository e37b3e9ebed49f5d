package e2e

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// unquotable is in every bad input, and must come out nowhere.
const unquotable = "zanzibarquill"

const registryFrame = "\x00\x00\x00\x00\x07"

var badInputs = []struct {
	name, code string
	value      []byte
}{
	{"malformed JSON", "malformed_json", []byte(`{"role":"user","content":"Card 4539187022645193 ` + unquotable)},
	{"bare word", "malformed_json", []byte(`{"role":"user","content":` + unquotable + `}`)},
	{"repeated key", "duplicate_key", []byte(`{"role":"user","` + unquotable + `":1,"` + unquotable + `":2}`)},
	{"not an object", "not_object", []byte(`["` + unquotable + `"]`)},
	{"tombstone", "tombstone", nil},
	{"empty", "empty", []byte{}},
	{"Avro", "not_json", []byte(registryFrame + "\x08user\x1a" + unquotable)},
	{"Protobuf", "not_json", []byte("\x0a\x04user\x12\x0d" + unquotable)},
	{"Latin-1", "invalid_encoding", []byte(`{"role":"user","content":"caf` + "\xe9 " + unquotable + `"}`)},
	{"unknown role", "unknown_role", []byte(`{"role":"` + unquotable + `","content":"hello"}`)},
	{"orphan tool result", "orphan_tool_result", []byte(`{"role":"tool","tool_call_id":"` + unquotable + `","content":"` + unquotable + `"}`)},
	{"too large", "too_large", []byte(`{"role":"user","content":"` + strings.Repeat(unquotable+" ", 160_000) + `"}`)},
	{"too deep", "too_deep", []byte(`{"role":"user","content":"hi","x":` + strings.Repeat("[", 20_000) + `"` + unquotable + `"` + strings.Repeat("]", 20_000) + `}`)},
}

// produceBadInputs publishes each to partition 1, with its name as the key.
func (s *site) produceBadInputs() {
	s.t.Helper()
	for _, bad := range badInputs {
		check(s.t, s.kafka.ProduceSync(s.ctx(), &kgo.Record{Topic: s.events, Partition: 1, Key: []byte(bad.name), Value: bad.value}).FirstErr())
	}
}

func TestBadInputGetsARejectAndThePartitionMovesOn(t *testing.T) {
	s := newSite(t)
	s.start("a")
	s.produceBadInputs()
	s.produce(1, `{"role":"user","content":"`+unquotable+`"}`, say("good", "Still here."))
	s.expectInOrder("good", "Still here.")
	sessions := s.published()
	expect := func(session, code string, offset int) {
		if len(sessions[session]) != 1 {
			t.Errorf("%q has %d records", session, len(sessions[session]))
			return
		}
		r := sessions[session][0]
		equal(t, session, r.Decision+" "+r.Error.Code, "reject "+code)
		equal(t, session+": position", fmt.Sprint(r.Error.Position), fmt.Sprintf("{%s 1 %d}", s.events, offset))
		equal(t, session+": has a message", r.Error.Message != "", true)
		lacks(t, session, r.raw, unquotable)
	}
	for offset, bad := range badInputs {
		expect(bad.name, bad.code, offset)
	}
	expect("", "missing_session_id", len(badInputs))
	s.expectCounts(1, len(badInputs)+2)
	s.awaitAudit(`SELECT count() FROM audit_events WHERE decision = 'reject' AND error_code != ''`, len(badInputs)+1)
}

func TestOrdinaryOdditiesWork(t *testing.T) {
	const sent, masked = "Mail ana@example.com", "Mail [EMAIL_ADDRESS_1]"
	s := newSite(t)
	a := s.start("a")
	replacements := regexp.MustCompile("\ufffd+")
	cloudEvent := `{"specversion":"1.0","id":"e1","source":"/chat","type":"message",`
	oddities := []struct{ session, value, want string }{
		{"bom", "\ufeff" + say("bom", sent), masked},
		{"crlf", strings.ReplaceAll(say("crlf", sent), ",", ",\r\n") + "\r\n", masked},
		{"role", `{"session_id":"role","role":"User","content":"` + sent + `"}`, masked},
		{"42", `{"session_id":42,"role":"user","content":"` + sent + `"}`, masked},
		{"nul", say("nul", "I'm allergic to pea\x00nuts. "+sent), "I'm allergic to pea\x00nuts. " + masked},
		{"half", `{"session_id":"half","role":"user","content":"` + sent + ` \ud83d"}`, masked + " \ufffd"},
		{"cut", `{"session_id":"cut","role":"user","content":"` + sent + " \xf0\x9f\x98" + `"}`, masked + " \ufffd"},
		{"registry", registryFrame + say("registry", sent), masked},
		{"cloud", cloudEvent + `"data":` + say("cloud", sent) + `}`, masked},
		{"cloud64", cloudEvent + `"data_base64":"` + base64.StdEncoding.EncodeToString([]byte(say("cloud64", sent))) + `"}`, masked},
	}
	for _, odd := range oddities {
		s.produce(0, odd.value)
	}
	keyed := &kgo.Record{Topic: s.events, Key: []byte("keyed"), Value: []byte(`{"role":"user","content":"Hello."}`)}
	check(t, s.kafka.ProduceSync(s.ctx(), keyed).FirstErr())
	s.pipe("\ufeff"+say("file", "One.")+"\r\n\r\n \r\n"+say("file", "Two.")+"\r\n", "send")
	s.expectInOrder("keyed", "Hello.")
	s.expectInOrder("file", "One.", "Two.")

	// A new instance has only what Postgres kept.
	a.stop()
	s.start("a")
	for _, odd := range oddities {
		s.produce(0, say(odd.session, sent))
	}
	s.settle()
	sessions := s.published()
	for _, odd := range oddities {
		var got []string
		for _, r := range sessions[odd.session] {
			got = append(got, fmt.Sprint(r.Seq, " ", replacements.ReplaceAllString(r.text(), "\ufffd")))
		}
		equal(t, odd.session, fmt.Sprintf("%q", got), fmt.Sprintf("%q", []string{"1 " + odd.want, "2 " + masked}))
	}
	s.expectCounts(2*len(oddities)+3, 2*len(oddities)+3)
}
