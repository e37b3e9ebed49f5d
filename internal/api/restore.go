package api

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxBodyBytes = 8 << 20
	// idleTime is how long a request may send, or take, nothing. A model can think for minutes between two chunks.
	idleTime = 5 * time.Minute
)

var lenient = jsontext.AllowInvalidUTF8(true)

// A body is the JSON objects of a request.
type body struct {
	decoder *jsontext.Decoder
	control *http.ResponseController
}

func bodyOf(w http.ResponseWriter, r *http.Request) body {
	return body{jsontext.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes), lenient), http.NewResponseController(w)}
}

// read returns io.EOF at the end. The decoder's own errors quote the input, so they are not passed on.
func (b body) read(r *http.Request) (Request, error) {
	request, deadline := Request{Actor: "api " + r.RemoteAddr}, time.Now().Add(idleTime)
	_, _ = b.control.SetReadDeadline(deadline), b.control.SetWriteDeadline(deadline.Add(time.Minute)) // every net/http connection has them
	err := json.UnmarshalDecode(b.decoder, &request, json.RejectUnknownMembers(true))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return request, &Error{http.StatusRequestEntityTooLarge, "too_large", "the request is over 8 MiB"}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return request, errNotARequest
	}
	return request, err
}

var errNotARequest = &Error{http.StatusBadRequest, "invalid_request", "send a JSON object with only session_id, tenant, text, tool_call_id and seq"}

func (b body) first(r *http.Request) (Request, error) {
	request, err := b.read(r)
	if errors.Is(err, io.EOF) {
		err = errNotARequest
	}
	return request, err
}

func (s *Restorer) serveWhole(w http.ResponseWriter, r *http.Request) error {
	in := bodyOf(w, r)
	request, err := in.first(r)
	if err != nil {
		return err
	}
	if _, err := in.read(r); !errors.Is(err, io.EOF) {
		return &Error{http.StatusBadRequest, "invalid_request", "send one JSON object, or send chunks to /v1/restore/stream"}
	}
	response, err := s.Restore(r.Context(), request)
	if err == nil {
		respond(w, http.StatusOK, response)
	}
	return err
}

// serveStream reads and writes JSON Lines at the same time. The first line names the session.
func (s *Restorer) serveStream(w http.ResponseWriter, r *http.Request) error {
	in := bodyOf(w, r)
	_ = in.control.EnableFullDuplex() // HTTP/2 always is
	request, err := in.first(r)
	if err != nil {
		return err
	}
	pending, started := request.Text, false
	next := func() (string, bool, error) {
		for pending == nil {
			line, err := in.read(r)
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
		return in.control.Flush()
	}
	report, err := s.Stream(r.Context(), request, next, show)
	switch {
	case err == nil:
		_ = writeLine(w, Response{Report: report})
	case started:
		_ = writeLine(w, map[string]any{"error": refusalOf(err)})
	default:
		return err
	}
	return nil
}
