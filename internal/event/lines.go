package event

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"weir/internal/jsontree"
)

// MaxLineBytes is the longest line that is read whole. A line may be a conversation of many events.
const MaxLineBytes = 64 << 20

// maxEnvelope is room for every field of an envelope at its longest.
const maxEnvelope = 16 * maxIDBytes

// A Line is one event from a JSON Lines file.
type Line struct {
	Number int
	Value  []byte
	// Last is set when no more input has arrived yet, so that whoever is typing or piping gets an answer now.
	Last bool
}

// Lines yields the events in JSON Lines. It skips blank lines, and turns a {"messages": [...]} line into one event
// for each message. Lines that are not events are yielded too, so that Parse rejects them.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		source := bufio.NewReaderSize(r, 1<<20)
		in := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), 64<<10)
		for number := 1; ; number++ {
			line, err := readLine(in)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Line{}, fmt.Errorf("read line %d: %w", number, err))
				return
			}
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
				events := expand(line, number)
				for i, value := range events {
					if !yield(Line{number, value, i == len(events)-1 && in.Buffered() < 3 && source.Buffered() == 0}, nil) {
						return
					}
				}
			}
			if err != nil {
				return
			}
		}
	}
}

// readLine keeps one buffer more than MaxLineBytes of an endless line, which is enough to get it refused.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for {
		piece, err := in.ReadSlice('\n')
		if len(line) <= MaxLineBytes {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// Expand returns the events of a conversation, which may be indented, or the value itself when it is not one.
func Expand(value []byte) [][]byte { return expand(value, 1) }

func expand(line []byte, number int) [][]byte {
	if !bytes.Contains(line, []byte(`"messages"`)) {
		return [][]byte{line}
	}
	root, err := object(line)
	list := root.Get("messages")
	if err != nil || list.Kind() != jsontree.Array || list.Empty() || root.Get("role").Set() || root.Get("type").Set() {
		return [][]byte{line}
	}
	var messages []jsontree.Node
	if system := root.Get("system"); system.Set() {
		messages = append(messages, jsontree.Index(`{"role":"system","content":`+system.Raw()+`}`))
	}
	for message := range list.Children() {
		messages = append(messages, message)
	}
	shared := sharedEnvelope(root, messages, number)
	if len(shared.Raw()) > maxEnvelope { // it would be copied for each message
		return [][]byte{line}
	}
	events := make([][]byte, len(messages))
	for i, message := range messages {
		if message.Kind() != jsontree.Object || message.Empty() {
			events[i] = []byte(message.Raw())
			continue
		}
		event := []byte{'{'}
		for member := range shared.Children() {
			if !message.Get(member.Key()).Set() {
				event = append(append(event, member.Member()...), ',')
			}
		}
		body := without(message, func(member jsontree.Node) bool { return member.Set() || !inEnvelope(member.Key()) })
		events[i] = append(event, body[1:]...)
	}
	return events
}

// sharedEnvelope returns the envelope of a conversation's events. One with no session ID is named for its content
// and line, so that two files, or two rows with the same "id", never share a session.
func sharedEnvelope(root jsontree.Node, messages []jsontree.Node, number int) jsontree.Node {
	envelope := root.Filter(func(member jsontree.Node) bool {
		return member.Set() && inEnvelope(member.Key()) && member.Key() != "event_id" || misspelt(member.Key()) != nil
	})
	add := func(key, value string) {
		if !root.Get(key).Set() {
			if envelope = envelope[:len(envelope)-1]; len(envelope) > 1 {
				envelope += ","
			}
			envelope += `"` + key + `":` + jsontree.Quote(value) + "}"
		}
	}
	sum := sha256.Sum256([]byte(root.Raw()))
	add("session_id", "line-"+strconv.Itoa(number)+"-"+hex.EncodeToString(sum[:4]))
	shapes := inAny
	if root.Get("system").Set() {
		shapes = inAnthropic
	}
	for _, message := range messages {
		if message.Kind() != jsontree.Object {
			continue
		}
		if m, err := ReadMessage(message.Raw()); err == nil && shapes&m.shapes != 0 {
			shapes &= m.shapes
		}
	}
	if shapes == inOpenAI || shapes&inOpenAI == 0 { // a later message rules out what a plain first one would get
		add("format", string((&Message{shapes: shapes}).Format(OpenAI)))
	}
	return jsontree.Index(envelope)
}
