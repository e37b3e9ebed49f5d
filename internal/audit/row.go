// Package audit is the trail in ClickHouse: its rows, their way through the audit topic, and queries.
//
// A row holds decisions, rule names, keyed hashes and timings, and never any message text. Loading a row twice
// counts it once.
package audit

import (
	"math"
	"slices"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/wire"
)

// The first byte of a value in the audit topic says what its rows are.
const (
	eventRows   = 1
	restoreRows = 2
)

// lastTime bounds a row's Unix milliseconds: ClickHouse's dates end soon after, and a producer may stamp anything.
const lastTime = 9e12

// An eventRow is the audit of one input.
type eventRow struct {
	session.Position
	time                               int64 // Unix milliseconds
	tenant, sessionID, eventID, userID string
	seq                                int
	profile, tier, role, control       string
	decision, errorCode, inputHash     string
	hits, shadowHits, fallbacks        []string
	tools, toolDecisions, toolReasons  []string
	injection, abuse, risk             float32
	inputTokens, contextTokens         int
	policy, topic                      string
	purpose, consent, reviewer         string
	toolConfidences                    []uint32 // the bits of each
	latency                            int64    // microseconds
	timings                            []int64  // nanoseconds, in the order of pipeline.StageNames
}

func (r *eventRow) Fields(c *wire.Codec) {
	wire.Int(c, 1, &r.Topic)
	wire.Int(c, 2, &r.Partition)
	wire.Int(c, 3, &r.Offset)
	wire.Int(c, 4, &r.time)
	for i, field := range [...]*string{
		&r.tenant, &r.sessionID, &r.eventID, &r.userID, &r.profile, &r.tier, &r.role, &r.control, &r.decision, &r.errorCode,
		&r.inputHash, &r.policy, &r.topic,
	} {
		wire.String(c, byte(5+i), field)
	}
	for i, field := range [...]*[]string{&r.hits, &r.shadowHits, &r.fallbacks, &r.tools, &r.toolDecisions, &r.toolReasons} {
		wire.Strings(c, byte(18+i), field)
	}
	wire.Int(c, 24, &r.seq)
	wire.Float(c, 25, &r.injection)
	wire.Float(c, 26, &r.abuse)
	wire.Float(c, 27, &r.risk)
	wire.Int(c, 28, &r.inputTokens)
	wire.Int(c, 29, &r.contextTokens)
	wire.Int(c, 30, &r.latency)
	wire.Ints(c, 31, &r.timings)
	wire.String(c, 32, &r.purpose)
	wire.String(c, 33, &r.consent)
	wire.String(c, 34, &r.reviewer)
	wire.Ints(c, 35, &r.toolConfidences)
}

// Encode returns the audit topic's values for outputs of a topic. Many rows share a value, which costs the broker
// far less than a record each.
func Encode(topic string, outputs []*engine.Output, now time.Time) (values [][]byte) {
	const valueBytes, usualRow = 96 << 10, 200
	var value []byte
	var r eventRow
	for i, o := range outputs {
		row := o.Row
		r = eventRow{
			Position: o.Position, time: min(max(o.Published.UnixMilli(), 0), lastTime), topic: topic,
			tenant: o.ID.Tenant, sessionID: o.ID.Session, eventID: pipeline.EventID(row), userID: o.UserID, seq: row.Seq,
			profile: o.Profile, tier: o.Tier, role: string(row.Role), control: row.Control,
			decision: string(row.Decision), errorCode: row.Error.Code, inputHash: row.InputHash, fallbacks: row.Fallbacks,
			risk: row.Risk, inputTokens: row.InputTokens, contextTokens: o.ContextTokens, policy: row.Policy,
			purpose: row.Purpose, consent: row.Consent, reviewer: row.Reviewer,
			latency: max(now.Sub(o.Published).Microseconds(), 0),
			hits:    r.hits[:0], shadowHits: r.shadowHits[:0], timings: r.timings[:0],
			tools: r.tools[:0], toolDecisions: r.toolDecisions[:0], toolReasons: r.toolReasons[:0], toolConfidences: r.toolConfidences[:0],
		}
		if r.describe(o); o.Erased {
			r.unlink()
		}
		if value == nil {
			value = append(make([]byte, 0, min(valueBytes, usualRow*(len(outputs)-i))+usualRow), eventRows)
		}
		if value = wire.Append(value, &r); len(value) >= valueBytes || i == len(outputs)-1 {
			values, value = append(values, value), nil
		}
	}
	return values
}

func (r *eventRow) describe(o *engine.Output) {
	for _, f := range o.Row.Findings {
		list := &r.hits
		if f.Shadow {
			list = &r.shadowHits
		}
		if !slices.Contains(*list, f.Rule) {
			*list = append(*list, f.Rule)
		}
	}
	for _, score := range o.Row.Scores {
		if score.Name == "abuse" {
			r.abuse = score.Value
		} else {
			r.injection = score.Value
		}
	}
	for _, call := range o.Row.Calls {
		r.toolConfidences = append(r.toolConfidences, math.Float32bits(call.Confidence))
		r.tools, r.toolDecisions, r.toolReasons = append(r.tools, call.Name), append(r.toolDecisions, string(call.Decision)), append(r.toolReasons, call.Reason)
	}
	for _, timing := range o.Timings {
		r.timings = append(r.timings, int64(timing))
	}
}
