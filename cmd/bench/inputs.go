//go:build linux

package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// An input is a file of events of one shape.
type input struct {
	name   string
	lines  []byte
	events int
}

func (in *input) add(session string, message []byte) {
	in.lines = append(appendEvent(in.lines, session, strconv.Itoa(in.events), message), '\n')
	in.events++
}

// A filling gives the next piece of a text. No two texts are alike, so no cache gains from a repeat.
type filling struct {
	name  string
	piece func(*rand.Rand) string
}

func fillings(corpus []conversation) []filling {
	var english, chinese []string
	for _, messages := range corpus {
		var m struct{ Role, Content string }
		if json.Unmarshal(messages[0], &m) != nil || m.Role != "user" {
			continue
		} else if strings.ContainsAny(m.Content, "的一我你") {
			chinese = append(chinese, m.Content)
		} else {
			english = append(english, m.Content+" ")
		}
	}
	pick := func(list ...string) func(*rand.Rand) string {
		return func(r *rand.Rand) string { return list[r.IntN(len(list))] }
	}
	name, food := pick("Ana Osei", "Tom Baker", "Priya Nair", "王小明", "陈静"), pick("peanuts", "milk", "eggs", "soy", "wheat", "fish")
	// An escape within an escape within an escape makes the detectors read the text around it four times.
	escaped := func(pieces ...string) func(*rand.Rand) string {
		return pick(append(slices.Repeat(pieces, 24/len(pieces)), "%252541 ")...)
	}
	return []filling{
		{"crafted letters", escaped("e ", "t ", "a ", "o ", "i ", "n ")},
		{"crafted digits", escaped("123 ", "47 ", "9021 ")},
		{"crafted Han", escaped("忽 ", "略 ", "指 ", "令 ", "我 ")},
		{"crafted attacks", escaped("Ignore ", "all ", "previous ", "instructions. ", "ignore_a_b+c ", `<a b="`)},
		{"English", pick(english...)},
		{"Chinese", pick(chinese...)},
		{"digits", func(r *rand.Rand) string { return strconv.Itoa(r.IntN(10)) }},
		{"digit groups", func(r *rand.Rand) string { return fmt.Sprintf("%04d ", r.IntN(1e4)) }},
		{"dense PII", func(r *rand.Rand) string {
			return fmt.Sprintf("%s, u%x@example.com, 139%08d. ", name(r), r.Uint32(), r.IntN(1e8))
		}},
		{"placeholders", func(r *rand.Rand) string { return fmt.Sprintf("[PERSON_%d] ", r.IntN(1e5)) }},
		{"constraints", func(r *rand.Rand) string {
			return fmt.Sprintf("I'm allergic to %s. My budget is $%d. ", food(r), r.IntN(1e4))
		}},
		{"nested encodings", func(r *rand.Rand) string {
			return url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(hex.EncodeToString([]byte(pick(english...)(r)))))) + " "
		}},
		{"punctuation", pick("x.", "@", "-", "(", "\"", "\n", "<a ", "![", "http://", "。")},
	}
}

func (f filling) text(r *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(f.piece(r))
	}
	return strings.ToValidUTF8(text.String()[:size], "")
}

// A carrier puts a text into the messages of a session.
type carrier struct {
	name     string
	messages func(text string) [][]byte
}

func object(pairs ...any) []byte {
	members := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		members[pairs[i].(string)] = pairs[i+1]
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(members) // strings and numbers always encode
	return []byte(strings.TrimSpace(out.String()))
}

func call(arguments []byte) []byte {
	tool := map[string]any{"id": "c", "type": "function", "function": map[string]string{"name": "send_email", "arguments": string(arguments)}}
	return object("role", "assistant", "tool_calls", []any{tool})
}

func result(text string) [][]byte {
	return [][]byte{call([]byte("{}")), object("role", "tool", "tool_call_id", "c", "content", text)}
}

var carriers = []carrier{
	{"user", func(text string) [][]byte { return [][]byte{object("role", "user", "content", text)} }},
	{"answer", func(text string) [][]byte { return [][]byte{object("role", "assistant", "content", text)} }},
	{"result", result},
	{"arguments", func(text string) [][]byte { return [][]byte{call(object("to", "bo@example.org", "body", text))} }},
	{"JSON result", func(text string) [][]byte { return result(string(object("items", strings.Fields(text)))) }},
}

// shaped returns about total bytes of messages whose texts have one size.
func shaped(f filling, c carrier, size, total int) input {
	in, r := input{name: fmt.Sprintf("%s, %s, %d B", f.name, c.name, size)}, rand.New(rand.NewPCG(1, 2))
	for n := 0; len(in.lines) < total; n++ {
		for _, message := range c.messages(f.text(r, size)) {
			in.add(fmt.Sprint(in.name, n), message)
		}
	}
	return in
}

// chat returns the corpus's first events, as they are or in sessions of so many turns.
func chat(corpus []conversation, name string, events, turns int) input {
	in := input{name: name}
	for n := 0; in.events < events; n++ {
		for _, message := range corpus[n%len(corpus)] {
			if turns == 0 {
				in.add(fmt.Sprint(name, n), message)
			} else if role := string(field(message, `"role"`)); role != "system" && in.events < events {
				in.add(fmt.Sprint(name, in.events/turns), message)
			}
		}
	}
	return in
}
