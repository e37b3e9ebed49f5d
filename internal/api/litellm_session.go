package api

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/session"
)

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
	const batchEvents = 128 // bounds the memory of the records, which nobody reads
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
	options.Pipeline, options.Store, options.Position = g.Policy().WithoutContexts(), unreviewed{g.Store}, func(engine.Raw) string { return "{}" }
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
