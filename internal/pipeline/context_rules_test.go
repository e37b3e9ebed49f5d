package pipeline_test

// The providers' rules, written from their documentation and sharing no code with the pipeline.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tiktoken-go/tokenizer"

	"weir/internal/event"
)

// An item is a message, a part of one or a Responses item.
type item struct {
	Role, Type, ID, Name, Text, Thinking, Signature, Arguments string

	Content, Output content
	Input           json.RawMessage
	CallID          string `json:"call_id"`
	ToolCallID      string `json:"tool_call_id"`
	ToolUseID       string `json:"tool_use_id"`
	ToolCalls       []struct {
		ID       string
		Function item
	} `json:"tool_calls"`
}

// content is a list of parts; a string is one part with no type.
type content []item

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] != '"' {
		return json.Unmarshal(raw, (*[]item)(c))
	}
	*c = make(content, 1)
	return json.Unmarshal(raw, &(*c)[0].Text)
}

func (c content) only(types ...string) bool {
	return !slices.ContainsFunc(c, func(part item) bool { return part.Type != "" && !slices.Contains(types, part.Type) })
}

// A reading is what is worked out once about a message that many contexts repeat.
type reading struct {
	item
	keys   []string
	tokens map[string]int // by encoding
}

var readings = map[string]*reading{}

func read(raw json.RawMessage) *reading {
	r := readings[string(raw)]
	if r == nil {
		var members map[string]json.RawMessage
		r = &reading{tokens: map[string]int{}}
		if err := errors.Join(json.Unmarshal(raw, &r.item), json.Unmarshal(raw, &members)); err != nil {
			panic(err)
		}
		r.keys, readings[string(raw)] = slices.Collect(maps.Keys(members)), r
	}
	return r
}

func (r *reading) onlyKeys(keys ...string) bool {
	return !slices.ContainsFunc(r.keys, func(key string) bool { return !slices.Contains(keys, key) })
}

var codecs = sync.OnceValue(func() map[string]tokenizer.Codec {
	o200k, _ := tokenizer.Get(tokenizer.O200kBase)
	cl100k, _ := tokenizer.Get(tokenizer.Cl100kBase)
	return map[string]tokenizer.Codec{"o200k": o200k, "cl100k": cl100k}
})

func (m item) count(codec tokenizer.Codec) (total int) {
	const image = 765 // 1024 by 1024, at OpenAI
	if strings.Contains(m.Type, "image") {
		return image
	}
	for _, text := range []string{m.Role, m.Name, m.Text, m.Thinking, m.Arguments, string(m.Input), m.CallID, m.ToolCallID, m.ToolUseID} {
		n, _ := codec.Count(text)
		total += n
	}
	for _, part := range slices.Concat(m.Content, m.Output) {
		total += part.count(codec)
	}
	for _, call := range m.ToolCalls {
		total += 3 + call.Function.count(codec)
	}
	return total
}

// count follows OpenAI's cookbook: 3 tokens for each message and 3 for the reply, beside the texts.
func count(c *context, encoding string) int {
	total, messages := 3, c.Messages
	if c.System != nil {
		messages = append(slices.Clone(messages), json.RawMessage(`{"content":`+string(c.System)+`}`))
	}
	for _, raw := range messages {
		r := read(raw)
		if r.tokens[encoding] == 0 {
			r.tokens[encoding] = 3 + r.count(codecs()[encoding])
		}
		total += r.tokens[encoding]
	}
	return total
}

func fits(c *context, encoding string) error {
	if counted := count(c, encoding); counted > c.Tokens || c.Tokens > c.Budget {
		return fmt.Errorf("%d tokens are reported as %d, in a budget of %d", counted, c.Tokens, c.Budget)
	}
	return nil
}

// extends checks that within an epoch a context starts with the last, which may lose what was recalled for it.
func extends(c, last *context) error {
	if last == nil || c.Epoch == last.Epoch+1 || c.Epoch == last.Epoch && strings.HasPrefix(c.String(), last.String()) {
		return nil
	}
	for i, m := range slices.Backward(last.Messages) {
		if bytes.Contains(m, []byte(recallHeading)) || bytes.Contains(m, []byte(knowledgeHeading)) {
			if c.Epoch == last.Epoch && strings.HasPrefix(c.String(), prefix(last.System, slices.Concat(last.Messages[:i], last.Messages[i+1:]))) {
				return nil
			}
			break
		}
	}
	return fmt.Errorf("epoch %d does not extend epoch %d:\n%.3000s\nbecame", c.Epoch, last.Epoch, last)
}

// waiting holds the calls that have no result yet.
type waiting map[string]bool

func (w waiting) call(id, arguments string) error {
	if w[id] || !json.Valid([]byte(arguments)) {
		return fmt.Errorf("call %s is repeated, or its arguments are not JSON", id)
	}
	w[id] = true
	return nil
}

func (w waiting) answer(id string, result content) error {
	if !w[id] {
		return fmt.Errorf("result %s has no call", id)
	}
	delete(w, id)
	if len(result) != 1 || strings.HasPrefix(result[0].Text, "{") && !json.Valid([]byte(result[0].Text)) {
		return fmt.Errorf("result %s is missing, or is no longer JSON", id)
	}
	return nil
}

func (w waiting) none() error { return require(len(w) == 0, "a call has no result") }

func require(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

func valid(c *context, format event.Format) error {
	rule := map[event.Format]func(*context, int, waiting) []error{
		event.OpenAI: openAIRules, event.Responses: responsesRules, event.Anthropic: anthropicRules,
	}[format]
	open := waiting{}
	for i := range c.Messages {
		if err := errors.Join(rule(c, i, open)...); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	last := read(c.Messages[len(c.Messages)-1])
	return errors.Join(open.none(),
		require(last.Role == "user" || last.Role == "tool" || last.Type == "function_call_output", "it is not the model's turn"),
		require(c.System == nil || format == event.Anthropic, "only Anthropic has a system field"))
}

func openAIRules(c *context, i int, open waiting) []error {
	m := read(c.Messages[i])
	errs := []error{
		require(m.onlyKeys("role", "content", "name", "tool_calls", "tool_call_id"), "a field that a request cannot have"),
		require(m.Content.only("text", "image_url"), "another provider's part"),
		require(len(m.Content)+len(m.ToolCalls) > 0, "no content"),
		require(m.ToolCalls == nil || len(m.ToolCalls) > 0, "an empty tool_calls"),
	}
	if m.Role == "tool" {
		return append(errs, open.answer(m.ToolCallID, m.Content))
	}
	errs = append(errs, open.none())
	for _, call := range m.ToolCalls {
		errs = append(errs, open.call(call.ID, call.Function.Arguments))
	}
	return errs
}

func responsesRules(c *context, i int, open waiting) (errs []error) {
	m := read(c.Messages[i])
	if reasoning, needs := strings.CutPrefix(m.ID, "after_"); needs {
		errs = append(errs, require(i > 0 && read(c.Messages[i-1]).ID == reasoning, "an item without its reasoning"))
	}
	switch m.Type {
	case "reasoning":
		return append(errs, require(i+1 < len(c.Messages) && read(c.Messages[i+1]).ID == "after_"+m.ID, "reasoning without its item"))
	case "function_call":
		return append(errs, open.call(m.CallID, m.Arguments))
	case "function_call_output":
		return append(errs, open.answer(m.CallID, m.Output))
	case "web_search_call":
		return errs
	}
	if m.Role == "assistant" {
		return append(errs, require(len(m.Content) > 0 && m.Content.only("output_text"), "a part that an answer cannot have"))
	}
	return append(errs, open.none(), require(len(m.Content) > 0 && m.Content.only("input_text", "input_image"), "a part that input cannot have"))
}

func anthropicRules(c *context, i int, open waiting) []error {
	m := read(c.Messages[i])
	errs := []error{
		require(m.onlyKeys("role", "content"), "a field that a request cannot have"),
		require(m.Role == "user" || m.Role == "assistant" && i > 0, "a user speaks first, and only the assistant besides"),
		require(len(m.Content) > 0 && m.Content.only("text", "image", "thinking", "tool_use", "tool_result"), "no content, or another provider's"),
	}
	blocks := m.Content
	for ; m.Role == "user" && len(blocks) > 0 && blocks[0].Type == "tool_result"; blocks = blocks[1:] {
		errs = append(errs, open.answer(blocks[0].ToolUseID, blocks[0].Content))
	}
	errs = append(errs, open.none())
	for _, block := range blocks {
		switch block.Type {
		case "", "text":
			errs = append(errs, require(strings.TrimSpace(block.Text) != "", "a blank text"))
		case "tool_use":
			errs = append(errs, open.call(block.ID, string(block.Input)), require(block.Input[0] == '{', "input is not an object"))
		case "tool_result":
			errs = append(errs, errors.New("a result after other content"))
		case "thinking":
			errs = append(errs, require(block.Signature == sign(c.System, c.Messages[:i]), "thinking over a changed prefix"),
				require(block.Thinking == "Mail ana@example.com?", "edited thinking"))
		}
	}
	return errs
}
