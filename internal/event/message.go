package event

import (
	"slices"
	"strings"

	"weir/internal/jsontree"
)

// Role is who a message is from, the same in every format: Anthropic's tool_result blocks are from Tool.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// MaxCalls is the most tool calls, or results, in one message.
const MaxCalls = 256

// A Message is an OpenAI chat message, an Anthropic message or a Responses item.
type Message struct {
	JSON    string
	Root    jsontree.Node
	Role    Role
	Calls   []Call
	Results []string // the IDs of the calls that it answers
	// Fields are the values that hold text, in document order.
	Fields []Field
	// Unscanned are the images, files and unknown parts, and Opaque the signed or encrypted ones.
	Unscanned, Opaque []jsontree.Node

	shapes  formats // the formats in which it is valid
	problem *Error
	first   [1]Field // most messages have one
}

// A Call is a model's request to run a tool.
type Call struct {
	ID, Name string
	Input    jsontree.Node // a string, or in Anthropic's format an object
}

// Use is what a field is for.
type Use uint8

// The uses.
const (
	Prose     Use = iota // what the role says
	Arguments            // of Calls[Index]
	Result               // of Results[Index], or of a tool that the provider ran when Index is negative
	Name                 // the speaker's, which providers limit to letters, digits, _ and -
	Extra                // anything else
)

// A Field is a value in a message whose leaves must be screened.
type Field struct {
	Node  jsontree.Node
	Use   Use
	Index int
}

type formats uint8

const (
	inOpenAI formats = 1 << iota
	inResponses
	inAnthropic
	inAny = inOpenAI | inResponses | inAnthropic
)

// Fits reports whether a provider of this format takes the message.
func (m *Message) Fits(f Format) bool {
	return f == OpenAI && m.shapes&inOpenAI != 0 || f == Responses && m.shapes&inResponses != 0 || f == Anthropic && m.shapes&inAnthropic != 0
}

// Format returns preferred if the message fits it, and otherwise the format that its shape calls for.
func (m *Message) Format(preferred Format) Format {
	for _, f := range [...]Format{preferred, OpenAI, Responses} {
		if m.Fits(f) {
			return f
		}
	}
	return Anthropic
}

// Reasoning reports whether the message is a Responses reasoning item, which is valid only before its answer.
func (m *Message) Reasoning() bool { return len(m.Opaque) == 1 && m.Opaque[0] == m.Root }

// ReadMessage reads a valid JSON object as a message.
func ReadMessage(json string) (*Message, *Error) {
	m := &Message{JSON: json, Root: jsontree.Index(json), shapes: inAny}
	m.Fields = m.first[:0]
	role, kind := m.Root.Get("role"), m.Root.Get("type").Text()
	if lower := strings.ToLower(strings.TrimSpace(role.Text())); lower != role.Text() {
		return ReadMessage(role.Replace(jsontree.Quote(lower)))
	}
	if kind != "" && kind != "message" && !role.Set() {
		m.item(kind)
	} else {
		m.chat(role)
	}
	switch {
	case m.problem != nil:
	case m.shapes == 0:
		m.fail("the message mixes fields or parts of different providers")
	case len(m.Calls) > MaxCalls || len(m.Results) > MaxCalls:
		m.problem = Errorf("too_large", "a message may hold at most %d tool calls or results", MaxCalls)
	default:
		m.checkIDs()
	}
	if m.problem != nil {
		return nil, m.problem
	}
	return m, nil
}

func (m *Message) fail(reason string) {
	if m.problem == nil {
		m.problem = &Error{"invalid_message", reason}
	}
}

func (m *Message) checkIDs() {
	for i, call := range m.Calls {
		if slices.ContainsFunc(m.Calls[:i], func(c Call) bool { return c.ID == call.ID }) {
			m.fail("two tool calls share an ID")
		}
	}
	for i, id := range m.Results {
		if slices.Contains(m.Results[:i], id) {
			m.fail("two tool results answer the same call")
		}
	}
}

func (m *Message) field(n jsontree.Node, use Use, index int) {
	if n.Set() {
		m.Fields = append(m.Fields, Field{n, use, index})
	}
}

func (m *Message) call(id, name, input jsontree.Node, want jsontree.Kind) {
	call := Call{id.Text(), name.Text(), input}
	switch {
	case m.Role != Assistant:
		m.fail("only an assistant message can call a tool")
	case id.Kind() != jsontree.String || call.ID == "" || !ValidID(call.ID) || call.Name == "" || !ValidID(call.Name):
		m.fail("a tool call needs an ID and a name, each a string of at most 256 bytes")
	case input.Kind() != want:
		m.fail("a tool call's arguments must be a string, or in a tool_use block its input an object")
	}
	m.field(input, Arguments, len(m.Calls))
	m.Calls = append(m.Calls, call)
}

func (m *Message) result(id, content jsontree.Node) {
	if id.Kind() != jsontree.String || id.Text() == "" {
		m.fail("a tool result needs the ID of its call, as a string")
	}
	m.Results = append(m.Results, id.Text())
	m.content(content, Result, len(m.Results)-1)
}

// chat reads a message that has a role.
func (m *Message) chat(role jsontree.Node) {
	content := m.Root.Get("content")
	switch m.Role = Role(role.Text()); m.Role {
	case User, System, Assistant:
	case "developer":
		m.Role = System
	case Tool:
		m.shapes &= inOpenAI
	default:
		m.problem = Errorf("unknown_role", "role must be system, developer, user, assistant or tool")
		return
	}
	if !content.Set() && m.Role != Assistant {
		m.fail("the message has no content")
	}
	for member := range m.Root.Children() {
		switch key := member.Key(); key {
		case "content":
			if m.Role == Tool {
				m.result(m.Root.Get("tool_call_id"), member)
			} else {
				m.content(member, Prose, 0)
			}
		case "tool_calls":
			m.toolCalls(member)
		case "function_call":
			if member.Set() {
				m.fail("function_call is not read; use tool_calls")
			}
		case "name":
			if m.Role != Tool {
				m.field(member, Name, 0)
			}
		case "refusal":
			m.field(member, Prose, 0)
		case "audio":
			if member.Set() {
				m.Unscanned = append(m.Unscanned, member)
			}
		case "stop_reason":
			m.shapes &= inAnthropic
		case "type":
			if m.Root.Get("model").Set() {
				m.shapes &= inAnthropic
			} else {
				m.shapes &^= inOpenAI
			}
		case "role", "tool_call_id", "id", "status", "model", "usage":
		default:
			m.extra(member)
		}
	}
	if len(m.Results) > 0 {
		m.Role = Tool
	}
}

func (m *Message) toolCalls(list jsontree.Node) {
	if list.Set() && list.Kind() != jsontree.Array {
		m.fail("tool_calls must be a list")
	}
	for call := range list.Children() {
		m.shapes &= inOpenAI
		kind, input := "function", "arguments"
		if call.Get("custom").Set() {
			kind, input = "custom", "input"
		}
		tool := call.Get(kind)
		m.call(call.Get("id"), tool.Get("name"), tool.Get(input), jsontree.String)
		m.extras(tool, input)                 // an SDK's parsed_arguments repeats them
		m.extras(call, kind, "extra_content") // Gemini's thought signature
	}
}

// item reads a Responses item other than a message.
func (m *Message) item(kind string) {
	m.shapes, m.Role = inResponses, Assistant
	switch root := m.Root; kind {
	case "function_call":
		m.call(root.Get("call_id"), root.Get("name"), root.Get("arguments"), jsontree.String)
		m.extras(root, "arguments")
	case "custom_tool_call":
		m.call(root.Get("call_id"), root.Get("name"), root.Get("input"), jsontree.String)
		m.extras(root, "input")
	case "function_call_output", "custom_tool_call_output":
		if m.Role = Tool; !root.Get("output").Set() {
			m.fail("the item has no output")
		}
		m.result(root.Get("call_id"), root.Get("output"))
		m.extras(root, "output")
	case "reasoning":
		m.Opaque = append(m.Opaque, root)
	case "image_generation_call", "compaction", "item_reference":
		m.Unscanned = append(m.Unscanned, root)
	case "web_search_call", "file_search_call", "code_interpreter_call", "mcp_call", "mcp_list_tools":
		m.field(root.Get("output"), Result, -1)
		m.field(root.Get("results"), Result, -1)
		m.extras(root, "output", "results")
	default:
		m.problem = Errorf("unknown_role", "the event has no role, and its type is not a Responses item that Weir reads")
	}
}

// Text returns what the message says: its prose, arguments and results, a line each.
func (m *Message) Text() string { return m.text(Result) }

// Prose returns what the message's role says in its own words.
func (m *Message) Prose() string { return m.text(Prose) }

func (m *Message) text(upTo Use) string {
	parts := make([]string, 0, 4)
	for _, f := range m.Fields {
		if f.Use > upTo {
			continue
		}
		if f.Node.Kind() == jsontree.String {
			parts = append(parts, f.Node.Text())
		} else {
			parts = append(parts, f.Node.Raw())
		}
	}
	return strings.Join(parts, "\n")
}
