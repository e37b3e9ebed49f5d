package api

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// maxScanMessages bounds an answer, in which the record of each message may hold a whole context.
const maxScanMessages = 2000

func (b *Backend) serveScan(w http.ResponseWriter, r *http.Request) error {
	const batchEvents = 64
	body, err := readBody(r)
	if err != nil {
		return err
	}
	events, err := eventsOf(body)
	if err != nil {
		return err
	}
	raws, now := make([]engine.Raw, len(events)), time.Now()
	for i, value := range events {
		if value, err = callerOf(r).bind(value); err != nil {
			return err
		}
		raws[i] = engine.Raw{Key: []byte("text"), Value: value, Line: 1, Position: session.Position{Offset: int64(i)}, Published: now}
	}
	options := b.Scan
	options.Pipeline = b.Policy()
	e, before, started := engine.New(options), `{"records":[`, false
	setHeaders(w, "application/json")
	for raws := range slices.Chunk(raws, batchEvents) {
		var batch *engine.Batch
		if err = r.Context().Err(); err == nil {
			batch, err = e.Process(r.Context(), raws)
		}
		if err != nil && started {
			return lateError{err, true}
		} else if err != nil {
			return err
		}
		for _, output := range batch.Outputs {
			_, _ = w.Write([]byte(before)) // if the client has gone, the request's context ends
			_, _ = w.Write(output.Record)
			before, started = ",", true
		}
		batch.Release()
	}
	_, _ = w.Write([]byte("]}\n"))
	return nil
}

// eventsOf returns the events of a text, a conversation or an event. What is none of them is one event, to be rejected.
func eventsOf(body []byte) ([][]byte, error) {
	var parts struct {
		Messages messageList    `json:"messages"`
		System   jsontext.Value `json:"system"`
	}
	if bytes.Contains(body, []byte(`"messages"`)) {
		if json.Unmarshal(bytes.TrimPrefix(bytes.TrimSpace(body), []byte("\ufeff")), &parts, lenient) != nil {
			return [][]byte{body}, nil
		} else if parts.Messages.count > maxScanMessages {
			return nil, overLimit(fmt.Sprintf("a scan takes at most %d messages", maxScanMessages))
		} else if shared := len(body) - parts.Messages.bytes - len(parts.System); shared*parts.Messages.count > event.MaxLineBytes {
			return nil, overLimit("the fields beside messages, which every message shares, are too long")
		} else if parts.Messages.count > 0 {
			return event.Expand(body), nil
		}
	}
	if !bytes.Contains(body, []byte(`"text"`)) {
		return [][]byte{body}, nil
	}
	root := jsontree.Embedded(string(body))
	if text := root.Get("text"); text.Set() && root.Get("content").Kind() == jsontree.Absent && !root.Get("type").Set() {
		message := `{"content":` + text.Raw()
		if root.Get("role").Kind() == jsontree.Absent {
			message = `{"role":"user",` + message[1:]
		}
		rest := root.Filter(func(member jsontree.Node) bool { return member != text })[1:]
		if rest != "}" {
			message += ","
		}
		body = []byte(message + rest)
	}
	return [][]byte{body}, nil
}

// A messageList is the size of one, which is known before anything is built for each message.
type messageList struct{ count, bytes int }

func (l *messageList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return d.SkipValue()
	}
	start := d.InputOffset()
	_, err := d.ReadToken()
	for ; err == nil && d.PeekKind() != ']'; l.count++ {
		err = d.SkipValue()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	l.bytes = int(d.InputOffset() - start)
	return err
}
