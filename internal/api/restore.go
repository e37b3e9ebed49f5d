package api

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// idleTime is how long a stream may send, or take, nothing. A model can think for minutes between two chunks.
const idleTime = 5 * time.Minute

var errNotARequest = invalid("send a JSON object with only session_id, tenant, text, tool_call_id and seq")

// readRequest returns a body's next object, or io.EOF at its end.
func readRequest(in *jsontext.Decoder) (request Request, err error) {
	if err = json.UnmarshalDecode(in, &request, json.RejectUnknownMembers(true)); err != nil && !errors.Is(err, io.EOF) {
		err = unread(err, errNotARequest)
	}
	return request, err
}

// firstRequest returns the object that names the session.
func firstRequest(in *jsontext.Decoder, r *http.Request) (Request, error) {
	request, err := readRequest(in)
	if errors.Is(err, io.EOF) {
		return request, errNotARequest
	} else if err != nil {
		return request, err
	}
	request.Actor = actorOf(r)
	request.Tenant, err = callerOf(r).tenant(request.Tenant)
	return request, err
}

func (b *Backend) serveWhole(w http.ResponseWriter, r *http.Request) error {
	in := jsontext.NewDecoder(r.Body, lenient)
	request, err := firstRequest(in, r)
	if err != nil {
		return err
	}
	if _, err := readRequest(in); !errors.Is(err, io.EOF) {
		return invalid("send one JSON object, or send chunks to /v1/restore/stream")
	}
	response, err := b.Restore(r.Context(), request)
	if err != nil {
		return err
	}
	return answer(w, response)
}

// serveStream reads and writes JSON Lines at the same time. The first line names the session.
func (b *Backend) serveStream(w http.ResponseWriter, r *http.Request) error {
	in, control := jsontext.NewDecoder(r.Body, lenient), http.NewResponseController(w)
	wait := func() { // every net/http connection has deadlines
		_, _ = control.SetReadDeadline(time.Now().Add(idleTime)), control.SetWriteDeadline(time.Now().Add(idleTime+time.Minute))
	}
	_ = control.EnableFullDuplex() // HTTP/2 always is
	wait()
	request, err := firstRequest(in, r)
	if err != nil {
		return err
	}
	pending, started := request.Text, false
	next := func() (string, bool, error) {
		for pending == nil {
			wait()
			r.Body.(*heldBody).reuse()
			line, err := readRequest(in)
			if errors.Is(err, io.EOF) {
				return "", false, nil
			} else if err != nil {
				return "", false, err
			}
			pending = line.Text
		}
		chunk := *pending
		pending = nil
		return chunk, true, nil
	}
	show := func(text string) error {
		if !started {
			setHeaders(w, "application/x-ndjson")
			started = true
		}
		if text != "" {
			if err := writeLine(w, Response{Text: &text}); err != nil {
				return err
			}
		}
		return control.Flush()
	}
	report, err := b.Stream(r.Context(), request, next, show)
	switch {
	case err == nil:
		_ = writeLine(w, Response{Report: report})
	case started:
		_ = writeLine(w, map[string]any{"error": refusalOf(err)})
		return lateError{err, false}
	default:
		return err
	}
	return nil
}
