package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/session"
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
	Type     string   `json:"input_type"`
	CallID   string   `json:"litellm_call_id"`
	Version  string   `json:"litellm_version"`
	Texts    []string `json:"texts"`
	Messages []chat   `json:"structured_messages"`
	Calls    []any    `json:"tool_calls"`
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
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || max(len(c.Texts), len(c.Messages)) > maxGuardrailItems {
		return overLimit("the request is over 32 MiB, or has over 4,096 messages or texts")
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

func (c *check) session() session.ID {
	return session.ID{Tenant: string(c.Params.Tenant), Session: guardrailTopic + "-" + c.CallID}
}

// owner is the ID of a session's first event. A client may choose its call's ID, so a session is also tied to the
// client's LiteLLM key, and to the gateway's token, which need not have the right to restore.
func (g *Guardrail) owner(c *check) string {
	return "key-" + hex.EncodeToString([]byte(g.Engine.Hash(string(c.Params.Tenant), guardrailTopic, c.token+"\x00"+c.Caller.Key)[:8]))
}

func (g *Guardrail) opening(c *check) chat {
	return chat{"control": "reset_risk", "event_id": g.owner(c)}
}

// process screens events in a check's session, and saves them. With fresh, they must be the session's first.
func (g *Guardrail) process(ctx context.Context, c *check, events []chat, fresh bool) (outputs []*engine.Output, err error) {
	const batchEvents = 128 // bounds the memory of the records, each of which may hold a context
	id, raws, now := c.session(), make([]engine.Raw, len(events)), time.Now()
	var all []byte
	for i, event := range events {
		event["session_id"], event["format"] = id.Session, "openai"
		for name, value := range map[string]string{"tenant": id.Tenant, "profile": c.Params.Profile, "user_id": string(cmp.Or(c.Caller.EndUser, c.Caller.User))} {
			if value != "" && (fresh || name == "tenant") {
				event[name] = value
			}
		}
		if raws[i].Value, err = json.Marshal(event, lenient, json.Deterministic(true)); err != nil {
			return nil, blocked("a message is nested too deeply")
		}
		all = append(all, raws[i].Value...)
	}
	// Equal events get equal positions, so a repeated check is given the rows of the first and adds nothing.
	first := int64(binary.BigEndian.Uint64([]byte(g.Engine.Hash(id.Tenant, guardrailTopic, string(all)))) >> 2)
	for i := range raws {
		raws[i].Position, raws[i].Published = session.Position{Topic: 1, Offset: first + int64(i)}, now
	}
	options := g.Engine
	options.Pipeline, options.Store, options.Position = g.Policy(), unreviewed{g.Store}, func(engine.Raw) string { return "{}" }
	e := engine.New(options)
	for raws := range slices.Chunk(raws, batchEvents) {
		batch, err := e.Process(ctx, raws)
		if err != nil {
			return nil, err
		}
		if row := batch.Outputs[0].Row; fresh && outputs == nil {
			if row.Decision == session.Duplicate || row.Seq > 1 {
				return nil, blocked("another request has had this x-litellm-call-id; give each its own")
			} else if !row.Applied() {
				return nil, unscreened("the request", row)
			}
		}
		if err := batch.Save(ctx); err != nil {
			return nil, err
		}
		for _, output := range batch.Outputs { // copies, since the batch's are used again
			output.Record = nil
			outputs = append(outputs, new(*output))
		}
		batch.Release()
	}
	return outputs, nil
}

// unscreened explains a reject or a refusal.
func unscreened(what string, row *session.Row) error {
	cause := row.Error.Message
	if row.Decision != session.Reject && len(row.Findings) > 0 {
		cause = row.Findings[0].Rule
	}
	return blocked("Weir refused %s: %s", what, cause)
}

func (g *Guardrail) auditEvents(ctx context.Context, outputs []*engine.Output) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, value := range audit.Encode(guardrailTopic, outputs, time.Now()) {
		if err := g.Audit(ctx, value); err != nil {
			return fmt.Errorf("nothing passes while it cannot be audited: %w", err)
		}
	}
	return nil
}

// An unreviewed store blocks the calls that would wait for a person, since no client is left to hear the outcome.
type unreviewed struct{ engine.Store }

func (s unreviewed) Append(ctx context.Context, changes engine.Changes) error {
	for _, chunk := range changes.Chunks {
		for _, row := range chunk.Rows {
			for i := range row.Calls {
				if call := &row.Calls[i]; call.Decision == session.Review {
					row.Decision, call.Decision, call.Expires = session.Block, session.Block, 0
				}
			}
		}
	}
	return s.Store.Append(ctx, changes)
}
