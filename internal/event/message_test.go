package event_test

import (
	"slices"
	"strings"
	"testing"

	"weir/internal/event"
)

// dumps are messages as the providers' SDKs write them out, and as a request must have them.
var dumps = []struct {
	name          string
	format        event.Format
	dump, request string
}{
	{"chat answer", event.OpenAI,
		`{"content":"Hi","refusal":null,"role":"assistant","annotations":[],"audio":null,"function_call":null,"tool_calls":null}`,
		`{"content":"Hi","role":"assistant"}`},
	{"chat call", event.OpenAI,
		`{"content":null,"refusal":null,"role":"assistant","tool_calls":[{"id":"c1","function":{"arguments":"{}","name":"f"},"type":"function"}],"usage":{"total_tokens":9}}`,
		`{"content":null,"role":"assistant","tool_calls":[{"id":"c1","function":{"arguments":"{}","name":"f"},"type":"function"}]}`},
	{"chat refusal", event.OpenAI, `{"content":null,"refusal":"No.","role":"assistant","tool_calls":[]}`, `{"role":"assistant","content":"No."}`},
	{"chat answer with nothing", event.OpenAI, `{"content":null,"role":"assistant","tool_calls":[]}`, ""},
	{"Anthropic answer", event.Anthropic,
		`{"id":"msg_1","content":[{"citations":null,"text":"Hi","type":"text"}],"model":"m","role":"assistant","stop_reason":"end_turn","stop_sequence":null,"type":"message","usage":{"input_tokens":9}}`,
		`{"content":[{"citations":null,"text":"Hi","type":"text"}],"role":"assistant"}`},
	{"Anthropic thinking and call", event.Anthropic,
		`{"content":[{"signature":"c2ln","thinking":"Hm","type":"thinking"},{"text":"\n","type":"text"},{"id":"t1","input":{"n":1.0},"name":"f","type":"tool_use"}],"role":"assistant","stop_reason":"tool_use"}`,
		`{"content":[{"signature":"c2ln","thinking":"Hm","type":"thinking"},{"id":"t1","input":{"n":1.0},"name":"f","type":"tool_use"}],"role":"assistant"}`},
	{"Anthropic answer with nothing", event.Anthropic, `{"content":[],"role":"assistant","stop_reason":"end_turn"}`, ""},
	{"Responses answer", event.Responses,
		`{"id":"msg_1","content":[{"annotations":[],"text":"Hi","type":"output_text"}],"role":"assistant","status":"completed","type":"message"}`,
		`{"id":"msg_1","content":[{"annotations":[],"text":"Hi","type":"output_text"}],"role":"assistant","status":"completed","type":"message"}`},
	{"Responses input", event.Responses, `{"type":"message","role":"user","content":"hi"}`, `{"type":"message","role":"user","content":"hi"}`},
	{"Responses reasoning", event.Responses,
		`{"id":"rs_1","summary":[],"type":"reasoning","encrypted_content":"gAAA","status":null}`,
		`{"id":"rs_1","summary":[],"type":"reasoning","encrypted_content":"gAAA"}`},
	{"Responses call", event.Responses,
		`{"arguments":"{}","call_id":"c1","name":"f","type":"function_call","id":null,"status":null}`,
		`{"arguments":"{}","call_id":"c1","name":"f","type":"function_call"}`},
}

func message(t *testing.T, json string) *event.Message {
	t.Helper()
	return parse(t, `{"session_id":"s",`+json[1:]).Message
}

func TestAnSDKDumpIsStoredWholeAndSentWithoutResponseFields(t *testing.T) {
	for _, c := range dumps {
		m := message(t, c.dump)
		request, _ := m.Request(c.format)
		if format := m.Format(event.OpenAI); m.JSON != c.dump || format != c.format || request != c.request {
			t.Errorf("%s: stored %s\nas %s, and sent %s", c.name, m.JSON, format, request)
		}
	}
}

func TestEveryTextThatReachesTheModelIsOfferedForScreening(t *testing.T) {
	for _, members := range []string{
		`"role":"user","content":"hi","name":"$"`,
		`"role":"user","content":[{"type":"text","text":"hi","note":"$"}]`,
		`"role":"user","content":[{"type":"document","source":{"type":"text","data":"$"}}]`,
		`"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":[{"type":"text","text":"$"}]}]`,
		`"role":"assistant","content":[{"type":"tool_use","id":"t","name":"f","input":{"card":$}}]`,
		`"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}","parsed_arguments":{"card":"$"}}}]`,
		`"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"},"args":{"card":"$"}}]`,
		`"role":"assistant","content":"hi","reasoning_content":"$"`,
		`"type":"function_call_output","call_id":"c","output":"$"`,
		`"type":"mcp_call","arguments":"$"`,
	} {
		if !slices.ContainsFunc(parse(t, in(members)).Message.Fields, func(f event.Field) bool { return strings.Contains(f.Node.Raw(), secret) }) {
			t.Errorf("no field holds the $ of %s", members)
		}
	}
}

func TestSignedAndUnreadablePartsAreNeverOfferedForEditing(t *testing.T) {
	for _, members := range []string{
		`"role":"assistant","content":[{"type":"thinking","thinking":"$","signature":"$"}]`,
		`"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"$"}}}]`,
		`"type":"reasoning","encrypted_content":"$"`,
		`"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,$"}}]`,
	} {
		if slices.ContainsFunc(parse(t, in(members)).Message.Fields, func(f event.Field) bool { return strings.Contains(f.Node.Raw(), secret) }) {
			t.Errorf("a field holds the $ of %s", members)
		}
	}
}

func TestAnthropicResultsComeBeforeTheUsersOwnWords(t *testing.T) {
	const words, result = `{"type":"text","text":"Thanks"}`, `{"type":"tool_result","tool_use_id":"t","content":"42"}`
	m := message(t, event.BlocksOpen+words+","+result+event.BlocksClose)
	results, rest := m.Request(event.Anthropic)
	if m.Role != event.Tool || m.Prose() != "Thanks" || results != event.BlocksOpen+result+event.BlocksClose || rest != event.BlocksOpen+words+event.BlocksClose {
		t.Errorf("got %s, then %s", results, rest)
	}
}
