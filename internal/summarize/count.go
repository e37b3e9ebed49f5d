// Package summarize fits a session's window to a token budget without losing what the user said matters.
//
// A window only grows until it reaches the budget. One compaction then starts an epoch: the instructions, a frozen
// note with the constraints and a summary, and the recent turns. Older turns that a new message needs are quoted
// just before it. The package returns these changes as values; package session applies them.
package summarize

import (
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
	"weir/internal/summarize/tokens"
)

// What providers add to the text. OpenAI's cookbook gives the first two; the others are not published and err high.
const (
	replyOverhead   = 3
	messageOverhead = 4 // with the role
	callOverhead    = 8
	lowImageTokens  = 85
	mediaTokens     = 1600 // the largest image that Anthropic takes unscaled; OpenAI's is 1,445
)

// A Counter counts the tokens of messages.
type Counter struct{ Encoding *tokens.Encoding }

// Message counts a message in any format.
func (c Counter) Message(root jsontree.Node) int { return messageOverhead + c.value(root) }

func (c Counter) value(n jsontree.Node) int {
	total := 0
	switch n.Kind() {
	case jsontree.Array:
		for child := range n.Children() {
			total += 1 + c.value(child)
		}
	case jsontree.Object:
		switch n.Get("type").Text() {
		case "image_url", "input_image", "image", "input_audio", "file", "input_file", "image_generation_call":
			if n.Get("detail").Text() == "low" || n.Get("image_url").Get("detail").Text() == "low" {
				return lowImageTokens
			}
			return mediaTokens
		case "base64", "url":
			return mediaTokens
		case "function", "custom", "tool_use", "function_call", "custom_tool_call":
			total = callOverhead
		}
		for member := range n.Children() {
			total += c.member(member)
		}
	case jsontree.String, jsontree.Number:
		total = c.Encoding.Count(n.Text())
	}
	return total
}

func (c Counter) member(n jsontree.Node) int {
	switch key := n.Key(); key {
	case "role", "type", "signature", "cache_control":
		return 0
	case "content", "text", "output", "tool_calls", "function", "arguments", "id", "call_id", "tool_call_id", "tool_use_id", "source":
		return c.value(n)
	case "name":
		return 1 + c.value(n)
	case "encrypted_content", "data": // ciphertext is several times the length of what the model reads
		if kind := n.Parent().Get("type").Text(); kind == "reasoning" || kind == "redacted_thinking" {
			return len(n.Raw()) / 5
		}
	}
	return c.Encoding.Count(n.Member())
}

// Mark returns the mark of the turns that c counts.
func (c Counter) Mark() session.Marks {
	if o200k, _ := tokens.Get("o200k"); c.Encoding == o200k {
		return 0
	}
	return session.Cl100k
}

// Written returns a turn for a message of Weir's own.
func (c Counter) Written(role event.Role, json string, marks session.Marks) session.Turn {
	return session.Turn{Role: role, JSON: json, Tokens: c.Message(jsontree.Index(json)), Marks: marks | session.Written | c.Mark()}
}

// Say returns a turn for a plain text of Weir's own.
func (c Counter) Say(role event.Role, text string, marks session.Marks) session.Turn {
	return c.Written(role, event.Compose(role, text), marks)
}

// Tokens returns the size of a context.
func Tokens(turns []session.Turn) int {
	total := replyOverhead
	for i := range turns {
		total += turns[i].Tokens
	}
	return total
}
