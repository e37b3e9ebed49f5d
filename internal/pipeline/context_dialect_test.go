package pipeline_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
)

// A dialect writes messages in one provider's format.
type dialect struct{ format event.Format }

// A reply is a model's turn.
type reply struct {
	text  string
	calls []string // their IDs
	input string   // of each call, if not the usual
	// over, if set, is the context that the model thought about.
	over *context
}

var quote = jsontree.Quote

func sign(system json.RawMessage, messages []json.RawMessage) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(prefix(system, messages))))
}

// answer returns the events of a reply. Thinking is signed over its context, and the item after a reasoning item
// names it in its ID, so that the validators can check both as the providers do.
func (d dialect) answer(r reply) []string {
	if r.input == "" {
		r.input = `{"zone":"B","aisle":4}`
	}
	var parts []string
	switch d.format {
	case event.OpenAI:
		for _, id := range r.calls {
			parts = append(parts, `{"id":"`+id+`","type":"function","function":{"name":"lookup","arguments":`+quote(r.input)+`}}`)
		}
		content := "null"
		if r.text != "" {
			content = quote(r.text)
		}
		return []string{`{"role":"assistant","content":` + content + `,"refusal":null,"annotations":[],"tool_calls":[` + strings.Join(parts, ",") + `]}`}
	case event.Anthropic:
		if r.over != nil {
			parts = append(parts, `{"type":"thinking","thinking":"Mail ana@example.com?","signature":"`+sign(r.over.System, r.over.Messages)+`"}`)
		}
		if r.text != "" {
			parts = append(parts, `{"type":"text","text":`+quote(r.text)+`}`)
		}
		for _, id := range r.calls {
			parts = append(parts, `{"type":"tool_use","id":"`+id+`","name":"lookup","input":`+r.input+`}`)
		}
		return []string{`{"role":"assistant","content":[` + strings.Join(parts, ",") + `],"stop_reason":"end_turn","usage":{"output_tokens":5}}`}
	}
	id := ""
	if r.over != nil {
		name := "rs_" + sign(nil, r.over.Messages)
		parts, id = append(parts, `{"type":"reasoning","id":"`+name+`","summary":[],"encrypted_content":"gAAAAB"}`), `"id":"after_`+name+`",`
	}
	if r.text != "" {
		parts, id = append(parts, `{`+id+`"type":"message","role":"assistant","content":[{"type":"output_text","text":`+quote(r.text)+`}]}`), ""
	}
	for _, call := range r.calls {
		parts, id = append(parts, `{`+id+`"type":"function_call","call_id":"`+call+`","name":"lookup","arguments":`+quote(r.input)+`}`), ""
	}
	return parts
}

func (d dialect) result(id, text string) string {
	switch d.format {
	case event.OpenAI:
		return `{"role":"tool","tool_call_id":"` + id + `","content":` + quote(text) + `}`
	case event.Anthropic:
		return `{"role":"user","content":[{"type":"tool_result","tool_use_id":"` + id + `","content":` + quote(text) + `}]}`
	}
	return `{"type":"function_call_output","call_id":"` + id + `","output":` + quote(text) + `}`
}

// withWords adds the user's own words to an Anthropic result.
func withWords(result, words string) string {
	return strings.TrimSuffix(result, "]}") + `,{"type":"text","text":` + quote(words) + `}]}`
}

func (d dialect) picture(text string, size int) string {
	data := strings.Repeat("A", size)
	parts := map[event.Format]string{
		event.OpenAI:    `{"type":"text","text":%s},{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`,
		event.Responses: `{"type":"input_text","text":%s},{"type":"input_image","image_url":"data:image/png;base64,%s"}`,
		event.Anthropic: `{"type":"text","text":%s},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%s"}}`,
	}
	return `{"role":"user","content":[` + fmt.Sprintf(parts[d.format], quote(text), data) + `]}`
}

// table returns a tool's JSON result.
func table(rows int) string {
	list := make([]string, rows)
	for i := range list {
		list[i] = fmt.Sprintf(`{"sku":%d,"item":"kettle \"Neo\" 水壶","stock":[%d,true,null]}`, i, i%7)
	}
	return `{"rows":[` + strings.Join(list, ",") + `],"more":false}`
}
