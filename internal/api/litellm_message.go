package api

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"weir/internal/session"
)

const withheld = "[This message was withheld by policy.]"

var (
	// screenedMembers are all of a message that becomes an event. Any other might be read as the event's envelope.
	screenedMembers = []string{"role", "content", "name", "tool_calls", "tool_call_id", "refusal", "reasoning_content", "function_call"}
	// signedMembers of an answer must return to the provider as they came.
	signedMembers = []string{"thinking_blocks", "reasoning_items", "provider_specific_fields", "audio"}
	// opaqueParts are not screened, and are kept out of the session for their size.
	opaqueParts = []string{"image_url", "video_url", "input_audio", "file", "thinking", "redacted_thinking"}
)

func partsOf(m chat) []any {
	parts, _ := m["content"].([]any)
	return parts
}

func member(part any, name string) (text string, ok bool) {
	object, _ := part.(chat)
	text, ok = object[name].(string)
	return text, ok
}

func opaque(part any) bool {
	kind, _ := member(part, "type")
	_, hasText := member(part, "text")
	return slices.Contains(opaqueParts, kind) && !hasText
}

// textsOf returns the texts that LiteLLM takes from a message.
func textsOf(m chat) (texts []string) {
	if text, ok := m["content"].(string); ok {
		return []string{text}
	}
	for _, part := range partsOf(m) {
		if text, ok := member(part, "text"); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func eventOf(m chat, index int) chat {
	e := chat{"event_id": fmt.Sprint("message-", index+1)}
	for _, key := range screenedMembers {
		if value, ok := m[key]; ok {
			e[key] = value
		}
	}
	if parts := slices.Clone(partsOf(m)); len(parts) > 0 {
		for i, part := range parts {
			if _, hasText := member(part, "text"); opaque(part) {
				parts[i] = chat{"type": "image_url"}
			} else if kind, _ := member(part, "type"); hasText && kind != "text" { // Weir would pass an unknown part unread
				parts[i] = chat{"type": "text", "text": part.(chat)["text"]}
			}
		}
		e["content"] = parts
	}
	return e
}

// unknownEmptied returns a copy of a message with null for each member that could hold text and is not screened.
// Leaving one out would not do: LiteLLM takes that for an echo, and sends the original.
func unknownEmptied(m chat) chat {
	out := maps.Clone(m)
	for key, value := range m {
		_, flag := value.(bool)
		if !flag && key != "cache_control" && !slices.Contains(screenedMembers, key) && (m["role"] != "assistant" || !slices.Contains(signedMembers, key)) {
			out[key] = nil
		}
	}
	return out
}

// restitch returns a message as it was screened, with what eventOf left out.
func restitch(sent chat, message string) chat {
	out, screened := unknownEmptied(sent), chat{}
	_ = json.Unmarshal([]byte(message), &screened, lenient) // the pipeline wrote it
	for _, key := range screenedMembers {
		if _, ok := sent[key]; ok {
			out[key] = screened[key]
		}
	}
	kept := slices.DeleteFunc(slices.Clone(partsOf(sent)), func(part any) bool { return !opaque(part) })
	for i, part := range partsOf(out) {
		if opaque(part) && len(kept) > 0 {
			partsOf(out)[i], kept = kept[0], kept[1:]
		}
	}
	return out
}

// standIn takes the place of a withheld message, so that the history stays valid for its provider.
func standIn(sent chat, row *session.Row) chat {
	out := chat{}
	for key := range sent {
		out[key] = nil
	}
	if out["role"], out["content"] = sent["role"], withheld; sent["tool_call_id"] != nil {
		out["tool_call_id"] = sent["tool_call_id"]
	}
	var calls []any
	for _, call := range row.Calls {
		calls = append(calls, chat{"id": call.ID, "type": "function", "function": chat{"name": call.Name, "arguments": "{}"}})
	}
	if calls != nil {
		out["tool_calls"] = calls
	}
	return out
}
