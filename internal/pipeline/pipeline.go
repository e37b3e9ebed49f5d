// Package pipeline decides what becomes of each event. It is the one core behind the stream, scan and the API.
//
// Screen reads an event alone, and may run on any core in any order. Step takes the screened event and its
// session, and returns the row that records the decision. AppendRecord renders a row. Nothing here touches the
// network, the disk or randomness, and the only clock is the caller's, for timing the stages: the same inputs
// give the same rows.
package pipeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/detect/output"
	"weir/internal/event"
	"weir/internal/policy"
	"weir/internal/session"
	"weir/internal/summarize"
)

// A Pipeline is a checked policy. It is safe for concurrent use on different sessions.
type Pipeline struct {
	Limits
	// Version changes whenever the policy does.
	Version string
	// Candidate, if set, takes its place in Percent of the sessions.
	Candidate *Pipeline
	Percent   float64

	tiers    map[string]Tier
	profiles map[string]*profile
}

// revision is raised when the built-in rules or models change, so that a policy version names one behaviour.
const revision = "2"

// New checks a policy. Its error lists every mistake.
func New(options Options) (*Pipeline, error) {
	const leastRecord = 256 << 10
	var list []error
	bad := problems{list: &list}
	p := &Pipeline{Limits: options.Limits, tiers: options.Tiers, profiles: map[string]*profile{}}
	bad.unless(0 < p.EventBytes && p.EventBytes <= event.MaxLineBytes, "limits.event_bytes", p.EventBytes, fmt.Sprintf("use 1 to %d", event.MaxLineBytes))
	bad.unless(leastRecord <= p.RecordBytes && p.RecordBytes <= 1<<30, "limits.record_bytes", p.RecordBytes, fmt.Sprintf("use %d to %d", leastRecord, 1<<30))
	bad.unless(p.SessionEvents > 0, "limits.session_events", p.SessionEvents, "use 1 or more")
	for _, name := range slices.Sorted(maps.Keys(options.Tiers)) {
		tier := options.Tiers[name]
		if tier.check(bad.in("tiers").in(name)); tier.Budget != 0 {
			bad.in("tiers").in(name).budget("budget", tier.Budget, 0)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Profiles)) {
		p.profiles[name] = compile(name, options.Profiles[name], options.Tiers, bad.in("profiles").in(name))
	}
	durations := json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(int64(d)) })
	canonical, err := json.Marshal([]any{revision, options.Tiers, options.Profiles}, json.Deterministic(true), json.WithMarshalers(durations))
	if len(list) > 0 || err != nil {
		return nil, cmp.Or(errors.Join(list...), err)
	}
	sum := sha256.Sum256(canonical)
	p.Version = hex.EncodeToString(sum[:6])
	return p, nil
}

// A Session is a conversation's state, and what the pipeline derives from it and keeps for speed.
type Session struct {
	session.State
	ID session.ID

	memory summarize.Memory
	ledger summarize.Ledger
	flows  policy.Memory
	prompt *output.Prompt
	// promptSource holds the system messages that prompt was built from.
	promptSource []string
}

// Surroundings are what a step needs from outside the core.
type Surroundings struct {
	// Hash is a keyed hash, different for each tenant and purpose.
	Hash func(tenant, purpose, text string) string
	// Clock is monotonic. It is read only to time the stages.
	Clock func() time.Duration
	// Knowledge returns a tenant's collection, or nil.
	Knowledge func(tenant, collection string) *summarize.Knowledge
	// LLM says that questions can be put to one.
	LLM bool
}

// Stage indexes Timings.
type Stage int

// The timed stages.
const (
	TimeParse Stage = iota
	TimePII
	TimeInjection
	TimeOutput
	TimeTools
	TimeConstraints
	TimeContext
	stageCount
)

// StageNames are the names of the timed stages, in order.
var StageNames = [stageCount]string{"parse", stagePII, stageInjection, stageOutput, stageTools, stageConstraints, stageContext}

// Timings are how long each stage took.
type Timings [stageCount]time.Duration

// A stopwatch adds the time since its last lap to a stage.
type stopwatch struct {
	clock   func() time.Duration
	last    time.Duration
	timings *Timings
}

func (w *stopwatch) lap(stage Stage) {
	now := w.clock()
	w.timings[stage] += now - w.last
	w.last = now
}

// An Input is one event on its way through.
type Input struct {
	event.Event
	Err      *event.Error
	Position session.Position
	// Arrived is when it was published, in Unix milliseconds, and Lag how long ago that was.
	Arrived int64
	Lag     time.Duration
	Timings Timings
	// Answers are an LLM's, to the questions that Step asked about this input.
	Answers Answers
	// Tools are the only ones that the event's token permits, with a final * for any ending. Nil permits all.
	Tools *[]string
	// Refusal is why its token does not let it in, if so. Fingerprint is what its client presented.
	Refusal, TokenID, Fingerprint string
	// Minute and Day are its user's meters, where its tier has such limits.
	Minute, Day *Meter

	boundTo string // the fingerprint that its token demands
	counted bool   // in Minute

	screened
}

func (in *Input) stopwatch(around *Surroundings) stopwatch {
	return stopwatch{around.Clock, around.Clock(), &in.Timings}
}

// Parse reads an event into in, and returns the policy of its session.
func (p *Pipeline) Parse(in *Input, key, value []byte, around *Surroundings) *Pipeline {
	watch, largest := in.stopwatch(around), max(p.EventBytes, cmp.Or(p.Candidate, p).EventBytes)
	in.Event, in.Err = event.Parse(key, value, largest)
	if p = p.For(session.ID{Tenant: in.Tenant, Session: in.SessionID}); p.EventBytes < min(largest, len(value)) {
		_, in.Err = event.Parse(key, value, p.EventBytes)
	}
	if in.Err == nil {
		if _, known := p.tiers[in.Tier]; in.Tier != "" && !known && len(p.tiers) > 0 {
			in.Err = event.Errorf("unknown_tier", "tier is not one of the config's tiers")
		} else if in.Profile != "" && p.profiles[in.Profile] == nil {
			in.Err = event.Errorf("unknown_profile", "profile is not one of the config's profiles")
		}
	}
	watch.lap(TimeParse)
	return p
}

// profile returns the named profile. A session whose profile has left the config goes on under the default.
func (p *Pipeline) profile(name string) *profile {
	return cmp.Or(p.profiles[name], p.profiles[DefaultProfile])
}
