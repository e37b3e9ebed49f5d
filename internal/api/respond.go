package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
)

// An Error is a refusal that the caller is told. It never quotes the request.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

func invalid(message string) *Error { return &Error{http.StatusBadRequest, "invalid_request", message} }

func overLimit(message string) *Error {
	return &Error{http.StatusRequestEntityTooLarge, "too_large", message}
}

// A lateError came after the answer began, so no status can report it. With abort, the connection is cut, so that
// half an answer cannot pass for a whole one.
type lateError struct {
	error
	abort bool
}

func (e lateError) Unwrap() error { return e.error }

// refusalOf keeps a server's own words from the caller, since they may quote a query or name a host.
func refusalOf(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	} else if errors.Is(err, context.DeadlineExceeded) {
		return &Error{http.StatusServiceUnavailable, "unavailable", "the request ran out of time (api.timeout), or a server that it needs did not answer; Weir's log says which"}
	}
	return &Error{http.StatusServiceUnavailable, "unavailable", "Kafka, Postgres or ClickHouse failed; Weir's log has the cause"}
}

func fail(w http.ResponseWriter, refusal *Error) {
	if refusal == errBusy {
		w.Header().Set("Retry-After", "1")
	}
	respond(w, refusal.Status, map[string]any{"error": refusal})
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func respond(w http.ResponseWriter, status int, body any) {
	setHeaders(w, "application/json")
	w.WriteHeader(status)
	_ = writeLine(w, body) // the client has gone
}

// answer is respond for a route's last line.
func answer(w http.ResponseWriter, body any) error {
	line, err := json.Marshal(body, lenient)
	if err != nil {
		return err
	}
	return answerRaw(w, line)
}

// answerRaw sends JSON byte for byte.
func answerRaw(w http.ResponseWriter, body []byte) error {
	setHeaders(w, "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	_, _ = w.Write(append(body, '\n')) // the client has gone
	return nil
}

func writeLine(w http.ResponseWriter, body any) error {
	line, err := json.Marshal(body, lenient)
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}
