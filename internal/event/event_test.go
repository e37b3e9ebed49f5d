package event_test

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"weir/internal/event"
)

const (
	maxBytes = 1 << 20
	hello    = `{"session_id":"s","role":"user","content":"hi"}`
	helloOut = `{"role":"user","content":"hi"}`
	// secret is in every bad input that has room for it, and must be in no error.
	secret   = "4539187022645193"
	registry = "\x00\x00\x00\x00\x07"
)

var schema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("../../schemas/event.schema.json")
})

func checkSchema(value string) error {
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(value))
	if err != nil {
		return err
	}
	return schema().Validate(instance)
}

// parse reads an event that must be good. When it is bare JSON, the schema must take it too.
func parse(t *testing.T, value string) event.Event {
	t.Helper()
	e, err := event.Parse(nil, []byte(value), maxBytes)
	if err != nil {
		t.Fatalf("%q: %v", value, err)
	}
	if json.Valid([]byte(value)) && !strings.Contains(value, "specversion") {
		if err := checkSchema(value); err != nil {
			t.Errorf("the schema refuses %s: %v", value, err)
		}
	}
	return e
}

// in puts members in an event of session s, with the secret for each $.
func in(members string) string {
	return `{"session_id":"s",` + strings.ReplaceAll(members, "$", secret) + `}`
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func calls(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = `{"id":"c` + strconv.Itoa(i) + `","function":{"name":"f","arguments":""}}`
	}
	return strings.Join(list, ",")
}

var badInputs = []struct{ name, value, code string }{
	{"blank", " \r\n", "empty"},
	{"plain text", "card " + secret, "malformed_json"},
	{"cut short", `{"session_id":"s","role":"user","content":"` + secret, "malformed_json"},
	{"trailing comma", in(`"role":"user","content":"$",`), "malformed_json"},
	{"single quotes", `{'content':'` + secret + `'}`, "malformed_json"},
	{"bad escape", in(`"role":"user","content":"\x$"`), "malformed_json"},
	{"raw newline in a string", in(`"role":"user","content":"$` + "\n" + `"`), "malformed_json"},
	{"two events", hello + in(`"role":"user","content":"$"`), "malformed_json"},
	{"a list", `["` + secret + `"]`, "not_object"},
	{"a list with half an emoji", `["\ud83d"]`, "not_object"},
	{"a number", secret, "not_object"},
	{"null", "null", "not_object"},
	{"Avro", registry + "\x06s-1\x08user\x20" + secret, "not_json"},
	{"Protobuf", "\x0a\x03s-1\x12\x04user\x1a\x10" + secret, "not_json"},
	{"GBK", in(`"role":"user","content":"` + "\xc4\xe3\xba\xc3" + `$"`), "invalid_encoding"},
	{"repeated name", in(`"role":"user","content":"hi","content":"$"`), "duplicate_key"},
	{"repeated name, escaped", in(`"role":"user","content":"hi","c\u006fntent":"$"`), "duplicate_key"},
	{"name in capitals", in(`"role":"user","content":"hi","CONTENT":"$"`), "invalid_field"},
	{"name in camel case", in(`"userId":"$","role":"user","content":"hi"`), "invalid_field"},
	{"too large", in(`"role":"user","content":"$` + strings.Repeat("x", maxBytes) + `"`), "too_large"},
	{"too many calls", in(`"role":"assistant","tool_calls":[` + calls(event.MaxCalls+1) + `]`), "too_large"},
	{"too deep", in(`"role":"user","content":"$","x":` + nested(64)), "too_deep"},
	{"far too deep", in(`"role":"user","content":"$","x":` + nested(100_000)), "too_deep"},
	{"no session", `{"role":"user","content":"` + secret + `"}`, "missing_session_id"},
	{"blank session", `{"session_id":" ","role":"user","content":"hi"}`, "missing_session_id"},
	{"session is an object", `{"session_id":{"` + secret + `":1},"role":"user","content":"hi"}`, "invalid_field"},
	{"NUL in an ID", in(`"user_id":"\u0000$","role":"user","content":"hi"`), "invalid_field"},
	{"unknown role", in(`"role":"$","content":"hi"`), "unknown_role"},
	{"no role", in(`"content":"$"`), "unknown_role"},
	{"unknown item", in(`"type":"$"`), "unknown_role"},
	{"no content", in(`"role":"user"`), "invalid_message"},
	{"content is an object", in(`"role":"user","content":{"$":1}`), "invalid_message"},
	{"part with no type", in(`"role":"user","content":["$"]`), "invalid_message"},
	{"result with no ID", in(`"role":"tool","content":"$"`), "invalid_message"},
	{"a user's call", in(`"role":"user","content":"$","tool_calls":[` + calls(1) + `]`), "invalid_message"},
	{"calls share an ID", in(`"role":"assistant","tool_calls":[` + calls(1) + `,` + calls(1) + `]`), "invalid_message"},
	{"two providers' parts", in(`"role":"user","content":[{"type":"input_text","text":"$"},{"type":"image"}]`), "invalid_message"},
	{"unknown format", in(`"format":"$","role":"user","content":"hi"`), "invalid_field"},
	{"time with no zone", in(`"time":"2026-03-01T09:30:00","role":"user","content":"$"`), "invalid_field"},
	{"time out of range", in(`"time":$,"role":"user","content":"hi"`), "invalid_field"},
	{"unknown control", in(`"control":"$"`), "unknown_control"},
	{"control with a message", in(`"control":"reset_risk","role":"user","content":"$"`), "invalid_field"},
	{"handoff to nobody", in(`"control":"handoff"`), "invalid_field"},
	{"stage with no name", in(`"control":"stage"`), "invalid_field"},
	{"add and remove at once", in(`"control":"constraint","add":"$","remove":"1.1"`), "invalid_field"},
	{"CloudEvent with no data", `{"specversion":"1.0","subject":"` + secret + `"}`, "invalid_field"},
}

func TestBadInputIsRefusedByCauseAndNeverQuoted(t *testing.T) {
	for _, c := range badInputs {
		_, err := event.Parse(nil, []byte(c.value), maxBytes)
		if err == nil || err.Code != c.code || strings.Contains(err.Error(), secret[:4]) {
			t.Errorf("%s: got %v, want %s and nothing quoted", c.name, err, c.code)
		}
	}
}

func TestARejectStillNamesItsSession(t *testing.T) {
	if e, err := event.Parse([]byte("key"), nil, maxBytes); err == nil || err.Code != "tombstone" || e.SessionID != "key" {
		t.Errorf("tombstone: got %+v, %v", e, err)
	}
	e, err := event.Parse([]byte("key"), []byte(`{"time":"soon","session_id":"s","tenant":"t","event_id":"e"}`), maxBytes)
	if err == nil || e.Envelope != (event.Envelope{SessionID: "s", Tenant: "t", EventID: "e"}) {
		t.Errorf("bad time: got %+v, %v", e, err)
	}
}

func TestTheKeyStandsInForTheSessionOnlyWhenItIsText(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{{"k", helloOut, "k"}, {"k", hello, "s"}, {"\x00\xff", helloOut, ""}} {
		if e, err := event.Parse([]byte(c.key), []byte(c.value), maxBytes); e.SessionID != c.want || (err != nil) != (c.want == "") {
			t.Errorf("key %q: got %q, %v", c.key, e.SessionID, err)
		}
	}
}

var oddities = []struct{ name, value, message string }{
	{"byte-order mark", "\ufeff" + hello, helloOut},
	{"CRLF", hello + "\r\n", helloOut},
	{"indented", "{\r\n \"session_id\": \"s\",\r\n \"role\": \"user\",\r\n \"content\": \"hi\"\r\n}", helloOut},
	{"capital role", in(`"role":"User","content":"hi"`), helloOut},
	{"null envelope", in(`"event_id":null,"time":null,"format":null,"control":null,"role":"user","content":"hi"`), helloOut},
	{"blank envelope", in(`"event_id":"","time":"","format":"","control":"","role":"user","content":"hi"`), helloOut},
	{"NUL", in(`"role":"user","content":"a\u0000b"`), `{"role":"user","content":"a\u0000b"}`},
	{"half an emoji, escaped", in(`"role":"user","content":"a\ud83d"`), "{\"role\":\"user\",\"content\":\"a\ufffd\"}"},
	{"half an emoji, in bytes", in("\"role\":\"user\",\"content\":\"a\xf0\x9f\""), "{\"role\":\"user\",\"content\":\"a\ufffd\ufffd\"}"},
	{"Schema Registry", registry + hello, helloOut},
	{"CloudEvent", `{"specversion":"1.0","id":"e","data":` + hello + `}`, helloOut},
	{"CloudEvent, as a string", `{"specversion":"1.0","data":` + strconv.Quote(hello) + `}`, helloOut},
	{"CloudEvent, in base64", `{"specversion":"1.0","data_base64":"` + base64.StdEncoding.EncodeToString([]byte(hello)) + `"}`, helloOut},
	{"deepest nesting", in(`"role":"user","content":"hi","x":` + nested(63)), `{"role":"user","content":"hi","x":` + nested(63) + `}`},
	{"order and spelling", `{"z":1.50,"content":"\u00e9\/","session_id":"s","role":"user","a":1E3}`, `{"z":1.50,"content":"\u00e9\/","role":"user","a":1E3}`},
}

func TestOrdinaryOdditiesAreRead(t *testing.T) {
	for _, c := range oddities {
		if e := parse(t, c.value); e.SessionID != "s" || e.Message.JSON != c.message {
			t.Errorf("%s: got %q in session %q, want %q", c.name, e.Message.JSON, e.SessionID, c.message)
		}
	}
}

func TestEachSpellingOfAnEnvelopeFieldMeansTheSame(t *testing.T) {
	for _, id := range []string{`42`, `42.0`, `"42"`} {
		if e := parse(t, `{"session_id":`+id+`,"role":"user","content":"hi"}`); e.SessionID != "42" {
			t.Errorf("session %s is %q", id, e.SessionID)
		}
	}
	for _, at := range []string{`"2026-03-01T09:30:00Z"`, `"2026-03-01 17:30:00+08:00"`, `"2026-03-01T17:30:00+0800"`, `1772357400`, `1772357400000`, `"1772357400.0"`} {
		if e := parse(t, in(`"time":`+at+`,"role":"user","content":"hi"`)); e.Time != 1772357400000 {
			t.Errorf("time %s is %d", at, e.Time)
		}
	}
	if e := parse(t, `{"specversion":"1.0","id":"e","data":`+hello+`}`); e.EventID != "e" {
		t.Errorf("a CloudEvent's ID is %q", e.EventID)
	}
}

func TestControlsAreRead(t *testing.T) {
	for members, want := range map[string]event.Control{
		`"control":"Handoff","profile":"billing","stage":"pay"`: {Kind: event.Handoff, Stage: "pay"},
		`"control":"stage","stage":2`:                           {Kind: event.Stage, Stage: "2"},
		`"control":"constraint","add":"No nuts"`:                {Kind: event.Constraint, Add: "No nuts"},
		`"control":"constraint","remove":"3.1"`:                 {Kind: event.Constraint, Remove: "3.1"},
		`"control":"reset_risk"`:                                {Kind: event.ResetRisk},
	} {
		if e := parse(t, in(members)); e.Message != nil || *e.Control != want {
			t.Errorf("%s: got %+v", members, e.Control)
		}
	}
}

func TestTheSchemaRefusesPlainMistakes(t *testing.T) {
	for _, members := range []string{`"content":"hi"`, `"role":"robot"`, `"role":"user","content":{}`, `"control":"handoff"`, `"control":"x"`} {
		if checkSchema(in(members)) == nil {
			t.Errorf("the schema takes %s", members)
		}
	}
}

// FuzzParse checks that whatever is accepted can be stored, sent on and read again, as the pipeline assumes.
func FuzzParse(f *testing.F) {
	for _, c := range badInputs {
		f.Add([]byte(c.value[:min(len(c.value), 400)]))
	}
	for _, c := range oddities {
		f.Add([]byte(c.value))
	}
	for _, c := range dumps {
		f.Add([]byte(c.dump))
	}
	f.Add([]byte(`{"system":"Be brief.","messages":[` + helloOut + `,{"session_id":null},7]}`))
	f.Fuzz(func(t *testing.T, value []byte) {
		checkAccepted(t, value)
		for line := range event.Lines(strings.NewReader(string(value))) {
			checkAccepted(t, line.Value)
		}
	})
}

func checkAccepted(t *testing.T, value []byte) {
	e, err := event.Parse([]byte("key"), value, maxBytes)
	if err != nil || e.Message == nil {
		return
	}
	texts := []string{e.Message.JSON}
	for _, format := range []event.Format{event.OpenAI, event.Responses, event.Anthropic} {
		if e.Message.Fits(format) {
			request, rest := e.Message.Request(format)
			texts = append(texts, request, rest)
		}
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n") {
			t.Fatalf("%q is not one line of JSON", text)
		}
		if _, err := event.ReadMessage(text); err != nil {
			t.Fatalf("%q cannot be read again: %v", text, err)
		}
	}
}
