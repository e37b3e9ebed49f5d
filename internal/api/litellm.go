package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/engine"
)

// A Guardrail answers LiteLLM's generic guardrail protocol. Each call to a model is a session of its own, in the
// store, so that any instance can restore the answer to a request that another masked.
//
// Its events do not go through Kafka. A gateway's client writes the whole history, tool calls included, and a worker
// that found those among the records would run them.
type Guardrail struct {
	*Restorer
	// Engine has what screening needs beside the policy and the store.
	Engine engine.Options
}

const (
	// maxGuardrailBytes is large because LiteLLM sends each image twice.
	maxGuardrailBytes = 32 << 20
	maxGuardrailItems = 4096
	// guardrailTopic stands for a topic in audit rows, and names the sessions.
	guardrailTopic = "litellm"
)

// A check is one request from LiteLLM: about what goes to a model, or about its answer.
type check struct {
	Type     string              `json:"input_type"`
	CallID   string              `json:"litellm_call_id"`
	Version  string              `json:"litellm_version"`
	Texts    boundedList[string] `json:"texts"`
	Messages boundedList[chat]   `json:"structured_messages"`
	Calls    boundedList[any]    `json:"tool_calls"`
	Caller   struct {
		Key     string `json:"user_api_key_hash"`
		User    ID     `json:"user_api_key_user_id"`
		EndUser ID     `json:"user_api_key_end_user_id"`
	} `json:"request_data"`
	Params struct {
		Tenant                  ID     `json:"tenant"`
		Profile                 string `json:"profile"`
		ClientRestoresArguments bool   `json:"client_restores_arguments"`
	} `json:"additional_provider_specific_params"`

	token, actor string // the name of Weir's token, and its holder as audit rows have it
}

// A boundedList stops being read at the first item too many, since an empty message takes far more memory than JSON.
type boundedList[T any] []T

var errLongCheck = overLimit("the request is over 32 MiB, or has over 4,096 messages, texts or tool calls")

func (l *boundedList[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return json.UnmarshalDecode(d, (*[]T)(l))
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		if len(*l) == maxGuardrailItems {
			return errLongCheck
		}
		var item T
		err = json.UnmarshalDecode(d, &item)
		*l = append(*l, item)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// A chat is a message in OpenAI's chat format, in which LiteLLM shows every request.
type chat = map[string]any

type verdict struct {
	Action   string   `json:"action"`
	Reason   string   `json:"blocked_reason,omitzero"`
	Texts    []string `json:"texts,omitzero"`
	Messages []chat   `json:"structured_messages,omitzero"`
	Holdback []int    `json:"stream_holdback_chars,omitzero"`
}

// A blockedError is a reason for LiteLLM to show its client. Any other error fails the call as an outage would.
type blockedError string

func (e blockedError) Error() string { return string(e) }

func blocked(format string, args ...any) error { return blockedError(fmt.Sprintf(format, args...)) }

// Serve answers one check.
func (g *Guardrail) Serve(w http.ResponseWriter, r *http.Request) error {
	c, malformed := check{token: callerOf(r).name, actor: actorOf(r)}, invalid("send LiteLLM's guardrail request, with an input_type of request or response")
	err := json.UnmarshalRead(r.Body, &c, lenient)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, errLongCheck) {
		return errLongCheck
	} else if err != nil || c.Type != "request" && c.Type != "response" {
		return unread(err, malformed)
	} else if err := checkIDs(c.Params.Tenant); err != nil {
		return err
	} else if c.Params.Tenant, err = callerOf(r).tenant(c.Params.Tenant); err != nil {
		return err
	}
	c.CallID = cmp.Or(c.CallID, rand.Text())
	judge := g.judgeRequest
	if c.Type == "response" {
		judge = g.judgeAnswer
	}
	v, err := judge(r.Context(), &c)
	if reason := blockedError(""); errors.As(err, &reason) {
		v = verdict{Action: "BLOCKED", Reason: string(reason)}
	} else if err != nil {
		return err
	}
	respond(w, http.StatusOK, v)
	return nil
}

func action(changed bool) string {
	if changed {
		return "GUARDRAIL_INTERVENED"
	}
	return "NONE"
}
