package event

import (
	"slices"
	"strings"

	"weir/internal/jsontree"
)

// content reads a string, or a list of parts.
func (m *Message) content(n jsontree.Node, use Use, index int) {
	switch n.Kind() {
	case jsontree.String:
		m.field(n, use, index)
	case jsontree.Array:
		for part := range n.Children() {
			m.part(part, use, index)
		}
	case jsontree.Absent, jsontree.Null:
	default:
		m.fail("content must be a string or a list of parts; encode a tool's JSON result as a string")
	}
}

// partShapes says which providers take the parts that not all of them do.
var partShapes = map[string]formats{
	"text": inOpenAI | inAnthropic, "refusal": inOpenAI | inResponses,
	"image_url": inOpenAI, "input_audio": inOpenAI | inResponses, "file": inOpenAI,
	"input_text": inResponses, "output_text": inResponses, "input_image": inResponses, "input_file": inResponses,
	"image": inAnthropic, "document": inAnthropic, "search_result": inAnthropic, "tool_use": inAnthropic, "tool_result": inAnthropic,
	"thinking": inAnthropic, "redacted_thinking": inAnthropic, "server_tool_use": inAnthropic, "web_search_tool_result": inAnthropic,
	"mcp_tool_use": inAnthropic, "mcp_tool_result": inAnthropic,
}

func (m *Message) part(part jsontree.Node, use Use, index int) {
	kind := part.Get("type").Text()
	if shapes, known := partShapes[kind]; known {
		m.shapes &= shapes
	}
	if use == Prose && (kind == "document" || kind == "search_result" || kind == "mcp_tool_result") {
		use, index = Result, -1 // someone else's text, whoever attached it
	}
	switch kind {
	case "":
		m.fail("each part of content must be an object with a type")
	case "text", "input_text", "output_text", "refusal":
		key := "text"
		if kind == "refusal" {
			key = kind
		}
		if part.Get(key).Kind() != jsontree.String {
			m.fail("a text part needs its text as a string")
		}
		m.field(part.Get(key), use, index)
		m.extras(part, key)
	case "tool_use":
		m.call(part.Get("id"), part.Get("name"), part.Get("input"), jsontree.Object)
		m.extras(part, "input")
	case "tool_result":
		if m.Role != User || use != Prose {
			m.fail("a tool_result block belongs directly in a user message")
		}
		m.result(part.Get("tool_use_id"), part.Get("content"))
		m.extras(part, "content")
	case "thinking", "redacted_thinking":
		if m.Role != Assistant {
			m.fail("only an assistant message can hold thinking")
		}
		m.Opaque = append(m.Opaque, part)
	case "server_tool_use", "mcp_tool_use":
		m.extras(part)
	case "search_result", "mcp_tool_result":
		m.content(part.Get("content"), use, index)
		m.extras(part, "content")
	case "document":
		switch source := part.Get("source"); source.Get("type").Text() {
		case "text":
			m.field(source.Get("data"), use, index)
		case "content":
			m.content(source.Get("content"), use, index)
		default:
			m.Unscanned = append(m.Unscanned, part)
			return
		}
		m.extras(part, "source")
	default:
		m.Unscanned = append(m.Unscanned, part)
	}
}

// extras takes the members of an object that are neither structure nor already read.
func (m *Message) extras(object jsontree.Node, read ...string) {
	for member := range object.Children() {
		switch key := member.Key(); key {
		case "type", "id", "call_id", "tool_use_id", "name", "status", "cache_control", "is_error":
		default:
			if !slices.Contains(read, key) {
				m.extra(member)
			}
		}
	}
}

// extra takes a value that Weir does not know. It may reach the model, so its text is screened too.
func (m *Message) extra(n jsontree.Node) {
	switch key := n.Key(); {
	case m.Role == Assistant && (strings.HasPrefix(key, "encrypted_") || strings.HasSuffix(key, "signature")):
	case key == "citations" && n.Kind() == jsontree.Array:
		for child := range n.Children() {
			if child.Kind() == jsontree.Object {
				m.extras(child)
			} else {
				m.field(child, Extra, 0)
			}
		}
	default:
		m.field(n, Extra, 0)
	}
}
