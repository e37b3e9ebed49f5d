package api

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/event"
)

var lenient = jsontext.AllowInvalidUTF8(true)

// An ID is a string or a number, as in an event.
type ID string

// UnmarshalJSON reads either.
func (id *ID) UnmarshalJSON(value []byte) error {
	text, err := value, error(nil)
	if kind := jsontext.Value(value).Kind(); kind == 'n' {
		return nil
	} else if kind != '0' {
		text, err = jsontext.AppendUnquote(nil, value)
	} else if whole, fraction, _ := bytes.Cut(value, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
		text = whole
	}
	*id = idOf(string(text))
	return err
}

func idOf(text string) ID { return ID(strings.TrimSpace(text)) }

// checkIDs refuses what no event can have named, and a database might not take.
func checkIDs(ids ...ID) error {
	if slices.ContainsFunc(ids, func(id ID) bool { return !event.ValidID(string(id)) }) {
		return invalid("an ID is UTF-8 of at most 256 bytes, with no control characters")
	}
	return nil
}

// unread explains why a body could not be read. A decoder's own errors quote the input, so they become otherwise.
func unread(err error, otherwise *Error) *Error {
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return overLimit(fmt.Sprintf("the request is over %d bytes (api.body_bytes)", limit.Limit))
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return &Error{http.StatusRequestTimeout, "slow_request", "the request's body did not arrive in time"}
	} else if errors.Is(err, errBusy) {
		return errBusy
	}
	return otherwise
}

func readBody(r *http.Request) ([]byte, error) {
	const trusted = 64 << 10 // of a length that is only claimed
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), trusted)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return nil, unread(err, invalid("the request's body was cut short"))
	}
	return body.Bytes(), nil
}

// readJSON reads one object with no unknown members. usage says what it must have.
func readJSON(r *http.Request, into any, usage string) error {
	body, err := readBody(r)
	if err == nil && json.Unmarshal(body, into, lenient, json.RejectUnknownMembers(true)) != nil {
		return invalid(usage)
	}
	return err
}

// A query is a URL's parameters.
type query map[string]string

// queryOf refuses a parameter that is unknown or repeated, since a misspelt filter would silently widen an answer.
func queryOf(r *http.Request, known ...string) (query, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, invalid("the URL's query is malformed; percent-encode its values")
	}
	q := query{}
	for name, list := range values {
		if q[name] = list[0]; len(list) > 1 || !slices.Contains(known, name) {
			return nil, invalid("the URL takes only these parameters, each once: " + strings.Join(known, ", "))
		}
	}
	return q, nil
}

// id returns nil for a parameter that is absent.
func (q query) id(name string) *ID {
	if text, ok := q[name]; ok {
		return new(idOf(text))
	}
	return nil
}

// number returns 0 for a parameter that is absent.
func (q query) number(name string, least, most int) (int, error) {
	if q[name] == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(q[name])
	if err != nil || n < least || n > most {
		return 0, invalid(fmt.Sprintf("%s is a whole number from %d to %d", name, least, most))
	}
	return n, nil
}
