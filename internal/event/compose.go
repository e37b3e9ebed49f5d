package event

import (
	"strings"

	"weir/internal/jsontree"
)

// Compose returns a plain message, which every format takes.
func Compose(role Role, text string) string {
	return `{"role":"` + string(role) + `","content":` + jsontree.Quote(text) + `}`
}

// BlocksOpen and BlocksClose surround the blocks of an Anthropic user message that answers calls. Results that
// arrive apart must reach the model as one message, and a fixed frame lets them be joined without parsing.
const (
	BlocksOpen  = `{"role":"user","content":[`
	BlocksClose = `]}`
)

// Stub returns a result that stands in for one that will never come. custom marks a Responses custom tool.
func Stub(format Format, callID, text string, custom bool) string {
	id, content := jsontree.Quote(callID), jsontree.Quote(text)
	switch {
	case format == Anthropic:
		return BlocksOpen + `{"type":"tool_result","tool_use_id":` + id + `,"content":` + content + `,"is_error":true}` + BlocksClose
	case format == OpenAI:
		return `{"role":"tool","tool_call_id":` + id + `,"content":` + content + `}`
	case custom:
		return `{"type":"custom_tool_call_output","call_id":` + id + `,"output":` + content + `}`
	}
	return `{"type":"function_call_output","call_id":` + id + `,"output":` + content + `}`
}

// Request returns the message as a provider takes it in a request: without the fields that only a response has.
// It is "" for a message with nothing in it, which providers refuse. An Anthropic message that answers calls is
// split into its results and, in rest, anything else.
func (m *Message) Request(format Format) (json, rest string) {
	content := m.Root.Get("content")
	if format == Anthropic {
		return m.anthropicRequest(content)
	}
	empty := content.Kind() != jsontree.String && content.Empty()
	if empty && m.Root.Get("role").Set() && len(m.Calls) == 0 {
		if refusal := m.Root.Get("refusal"); refusal.Set() {
			return Compose(m.Role, refusal.Text()), ""
		} else if m.Role == Tool {
			return content.Replace(`""`), ""
		} else if !m.Root.Get("audio").Set() {
			return "", ""
		}
	}
	wanted := func(member jsontree.Node) bool {
		switch member.Key() {
		case "usage", "model", "finish_reason", "stop_sequence", "logprobs", "parsed":
			return false
		case "id", "status", "annotations":
			return format == Responses && member.Set()
		case "tool_calls":
			return !member.Empty()
		case "function_call", "audio", "refusal", "name":
			return member.Set() && (format == OpenAI || !m.Root.Get("role").Set())
		}
		return true
	}
	return without(m.Root, wanted), ""
}

// without is Filter, but leaves the spacing alone when every child is wanted.
func without(n jsontree.Node, wanted func(jsontree.Node) bool) string {
	for child := range n.Children() {
		if !wanted(child) {
			return n.Filter(wanted)
		}
	}
	return n.Raw()
}

func (m *Message) anthropicRequest(content jsontree.Node) (json, rest string) {
	blank := func(text jsontree.Node) bool { return strings.TrimSpace(text.Text()) == "" }
	filled := func(block jsontree.Node) bool { return block.Get("type").Text() != "text" || !blank(block.Get("text")) }
	if m.Role == Tool {
		isResult := func(block jsontree.Node) bool { return block.Get("type").Text() == "tool_result" }
		framed := func(list string) string { return BlocksOpen + list[1:len(list)-1] + BlocksClose }
		if others := content.Filter(func(b jsontree.Node) bool { return !isResult(b) && filled(b) }); others != "[]" {
			rest = framed(others)
		}
		return framed(content.Filter(isResult)), rest
	}
	json = m.JSON
	if content.Kind() == jsontree.Array {
		blocks := without(content, filled)
		if content.Empty() || blocks == "[]" {
			return "", ""
		}
		json = content.Replace(blocks)
	} else if blank(content) {
		return "", ""
	}
	return without(jsontree.Index(json), func(member jsontree.Node) bool { return member.Key() == "role" || member.Key() == "content" }), ""
}

// WithoutThinking returns an Anthropic message without its signed blocks, or "" when nothing else is in it.
func (m *Message) WithoutThinking() string {
	content := m.Root.Get("content")
	blocks := content.Filter(func(block jsontree.Node) bool { return !strings.HasSuffix(block.Get("type").Text(), "thinking") })
	if blocks == "[]" {
		return ""
	}
	return content.Replace(blocks)
}
