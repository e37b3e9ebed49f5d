package event_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"weir/internal/event"
)

func lines(t *testing.T, text string) (numbers []int, values []string) {
	t.Helper()
	for line, err := range event.Lines(strings.NewReader(text)) {
		if err != nil {
			t.Fatal(err)
		}
		numbers, values = append(numbers, line.Number), append(values, string(line.Value))
	}
	return numbers, values
}

func TestAFileReadsTheSameWhateverSavedIt(t *testing.T) {
	chinese := in(`"role":"user","content":"你好😀"`)
	windows := hello + "\r\n\r\n \t\r\n" + chinese + "\r\nnot JSON"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, text := range map[string]string{
		"LF": strings.ReplaceAll(windows, "\r", "") + "\n", "CRLF": windows, "UTF-16LE": little, "UTF-16BE": big,
		"BOM": "\ufeff" + windows, "joined files": strings.Replace(windows, chinese, "\ufeff"+chinese, 1),
	} {
		if numbers, values := lines(t, text); !slices.Equal(numbers, []int{1, 4, 5}) || !slices.Equal(values, []string{hello, chinese, "not JSON"}) {
			t.Errorf("%s: got %v, %q", name, numbers, values)
		}
	}
}

func TestALongLineIsOneEvent(t *testing.T) {
	long := in(`"role":"user","content":"` + strings.Repeat("x", 3<<20) + `"`)
	if _, values := lines(t, long+"\n"+hello); !slices.Equal(values, []string{long, hello}) {
		t.Errorf("got %d lines", len(values))
	}
}

func TestAConversationIsOneEventForEachMessage(t *testing.T) {
	_, values := lines(t, `{"session_id":7,"tenant":"t","event_id":"e","system":"Be brief.","messages":[`+helloOut+`,{"role":"assistant","content":"Hi","tenant":null}]}`)
	var roles []event.Role
	for _, value := range values {
		e := parse(t, value)
		if roles = append(roles, e.Message.Role); e.Envelope != (event.Envelope{SessionID: "7", Tenant: "t", Format: event.Anthropic}) {
			t.Errorf("envelope %+v", e.Envelope)
		}
	}
	if !slices.Equal(roles, []event.Role{event.System, event.User, event.Assistant}) {
		t.Errorf("roles %v", roles)
	}
}

func TestUnnamedConversationsNeverShareASession(t *testing.T) {
	const line = `{"id":1,"messages":[` + helloOut + `,` + helloOut + "]}\n"
	_, values := lines(t, line+line)
	if a, b, c := parse(t, values[0]), parse(t, values[1]), parse(t, values[2]); a.SessionID != b.SessionID || a.SessionID == c.SessionID {
		t.Errorf("sessions %s, %s and %s", a.SessionID, b.SessionID, c.SessionID)
	}
}

func TestAConversationsFormatFitsItsLaterMessages(t *testing.T) {
	for later, want := range map[string]event.Format{
		helloOut: "",
		`{"type":"message","role":"assistant","content":"Hi"}`:                                event.Responses,
		`{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"f","input":{}}]}`: event.Anthropic,
		`{"role":"assistant","tool_calls":[` + calls(1) + `]}`:                                event.OpenAI,
	} {
		if _, values := lines(t, `{"messages":[`+helloOut+`,`+later+`]}`); parse(t, values[0]).Format != want {
			t.Errorf("before %s: got %s, want format %q", later, values[0], want)
		}
	}
}

func TestABadMessageCostsItsConversationNothingElse(t *testing.T) {
	_, values := lines(t, `{"messages":[7,{},{"role":"robot"},`+helloOut+`]}`)
	if len(values) != 4 || parse(t, values[3]).Message.JSON != helloOut {
		t.Errorf("got %q", values)
	}
}

func TestAReadFaultIsReportedAfterTheLinesBeforeIt(t *testing.T) {
	var got []error
	for _, err := range event.Lines(io.MultiReader(strings.NewReader(hello+"\n"), iotest.ErrReader(io.ErrClosedPipe))) {
		got = append(got, err)
	}
	if len(got) != 2 || got[0] != nil || !errors.Is(got[1], io.ErrClosedPipe) {
		t.Errorf("got %v", got)
	}
}
