package event

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/jsontree"
)

// decode takes off any framing and returns the event's object, and the ID of the CloudEvent that it came in.
func decode(value []byte, maxBytes int) (root, id jsontree.Node, err *Error) {
	if value == nil {
		return root, id, Errorf("tombstone", "the record has no value; a tombstone deletes nothing here")
	}
	if len(value) > maxBytes {
		return root, id, Errorf("too_large", "the event is over the limit of %d bytes (limits.event_bytes)", maxBytes)
	}
	const registryHeader = 5 // a zero byte and a schema ID
	framed := len(value) >= registryHeader && value[0] == 0
	if framed {
		value = value[registryHeader:]
	}
	if root, err = object(value); err != nil {
		if framed && err.Code == "not_json" {
			err = Errorf("not_json", "the value has Schema Registry framing around Avro or Protobuf; only JSON is read")
		}
		return root, id, err
	}
	if !root.Get("specversion").Set() {
		return root, id, nil
	}
	return cloudEvent(root)
}

// cloudEvent opens a structured-mode CloudEvent. In binary mode the value is already the event.
func cloudEvent(outer jsontree.Node) (root, id jsontree.Node, err *Error) {
	switch data := outer.Get("data"); data.Kind() {
	case jsontree.Object:
		root = data
	case jsontree.String:
		root, err = object([]byte(data.Text()))
	default:
		plain, decodeErr := base64.StdEncoding.DecodeString(outer.Get("data_base64").Text())
		if decodeErr != nil || len(plain) == 0 {
			return root, id, Errorf("invalid_field", "the CloudEvent has no event in data or data_base64")
		}
		root, err = object(plain)
	}
	if id = outer.Get("id"); !ValidID(id.Text()) {
		id = jsontree.Node{}
	}
	return root, id, err
}

func object(value []byte) (jsontree.Node, *Error) {
	value = bytes.TrimSpace(bytes.TrimPrefix(value, []byte("\ufeff")))
	switch {
	case len(value) == 0:
		return jsontree.Node{}, Errorf("empty", "the value is empty")
	case value[0] != '{' && jsontext.Value(value).IsValid():
		return jsontree.Node{}, Errorf("not_object", "an event is one JSON object; for a file that is a list of them, use jq -c '.[]'")
	case value[0] != '{' && (!utf8.Valid(value) || bytes.ContainsFunc(value, func(r rune) bool { return r < '\t' || '\r' < r && r < ' ' })):
		return jsontree.Node{}, Errorf("not_json", "the value is binary, perhaps Avro or Protobuf; only UTF-8 JSON is read")
	case bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, '\r') >= 0 || !jsontext.Value(value).IsValid():
		var err *Error
		if value, err = mend(value); err != nil {
			return jsontree.Node{}, err
		}
	}
	root := jsontree.Index(string(value))
	if !root.Set() {
		return root, tooDeep()
	} else if root.Kind() != jsontree.Object {
		return jsontree.Node{}, Errorf("not_object", "an event is one JSON object")
	}
	return root, nil
}

func tooDeep() *Error {
	return Errorf("too_deep", "the event nests more than %d levels deep", jsontree.MaxDepth)
}

// halfEmoji matches a four-byte emoji that was cut short, or one half of it as Java and Python encode that.
// It runs on bytes written as Latin-1 characters.
var halfEmoji = regexp.MustCompile(`^(?:\x{F0}\x{9F}[\x{80}-\x{BF}]?|\x{ED}[\x{A0}-\x{BF}][\x{80}-\x{BF}])`)

// mend puts indented JSON on one line, and turns half an emoji into U+FFFD, since providers refuse it. Any other
// fault is an error.
func mend(value []byte) ([]byte, *Error) {
	for at := 0; at < len(value); {
		r, size := utf8.DecodeRune(value[at:])
		if r == utf8.RuneError && size == 1 {
			var latin1 []rune
			for _, b := range value[at:min(at+3, len(value))] {
				latin1 = append(latin1, rune(b))
			}
			if size = utf8.RuneCountInString(halfEmoji.FindString(string(latin1))); size == 0 {
				return nil, Errorf("invalid_encoding", "byte %d is not UTF-8; save or send the event as UTF-8", at)
			}
		}
		at += size
	}
	if err := syntax(value); err != nil {
		return nil, err
	}
	mended := jsontext.Value(bytes.Clone(value))
	if err := mended.Format(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(mended.IsValid())); err != nil {
		return nil, Errorf("malformed_json", "the event is not valid JSON")
	}
	return bytes.ToValidUTF8(mended, []byte("\ufffd")), nil
}

// syntax reports the position of a fault. jsontext's own messages quote the input, so they are not passed on.
func syntax(value []byte) *Error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowInvalidUTF8(true))
	for {
		_, err := decoder.ReadToken()
		var fault *jsontext.SyntacticError
		switch {
		case decoder.StackDepth() > jsontree.MaxDepth:
			return tooDeep()
		case errors.Is(err, io.ErrUnexpectedEOF):
			return Errorf("malformed_json", "the JSON is cut short at byte %d; in a file, each event must be on one line, as jq -c writes it", len(value))
		case errors.As(err, &fault) && errors.Is(err, jsontext.ErrDuplicateName):
			return Errorf("duplicate_key", "an object repeats a name at byte %d", fault.ByteOffset)
		case errors.As(err, &fault):
			return Errorf("malformed_json", "the JSON is not valid at byte %d", fault.ByteOffset)
		case err != nil:
			return Errorf("malformed_json", "the event is not valid JSON")
		case decoder.StackDepth() > 0:
		case strings.TrimSpace(string(value[decoder.InputOffset():])) != "":
			return Errorf("malformed_json", "more follows the event's end at byte %d; send one event at a time", decoder.InputOffset())
		default:
			return nil
		}
	}
}
