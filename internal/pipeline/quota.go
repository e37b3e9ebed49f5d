package pipeline

import (
	"cmp"
	"slices"
	"sync/atomic"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/summarize"
)

// Quota is what a tier allows each user. Zero is no limit.
type Quota struct {
	MessagesPerMinute int     `yaml:"messages_per_minute"`
	ToolRounds        int     `yaml:"tool_rounds"`
	DailyTokens       int     `yaml:"daily_tokens"`
	DailyCost         float64 `yaml:"daily_cost"`
	// The prices are for a million tokens, in DailyCost's currency.
	InputPrice  float64 `yaml:"input_price"`
	OutputPrice float64 `yaml:"output_price"`
	// AlertAt is the share of a daily limit whose passing is reported; 0.8 when zero.
	AlertAt float64 `yaml:"alert_at"`
}

func (q Quota) check(bad problems) {
	for key, value := range map[string]float64{
		"messages_per_minute": float64(q.MessagesPerMinute), "tool_rounds": float64(q.ToolRounds), "daily_tokens": float64(q.DailyTokens),
		"daily_cost": q.DailyCost, "input_price": q.InputPrice, "output_price": q.OutputPrice,
	} {
		bad.unless(value >= 0, key, value, "use 0 or more")
	}
	bad.unless(0 <= q.AlertAt && q.AlertAt <= 1, "alert_at", q.AlertAt, "use a share from 0 to 1")
	bad.unless(q.DailyCost == 0 || q.InputPrice+q.OutputPrice > 0, "daily_cost", q.DailyCost, "set input_price and output_price, or nothing costs anything")
}

// Tiers returns the policy's, which must not be changed.
func (p *Pipeline) Tiers() map[string]Tier { return p.tiers }

// Metered reports whether a tier's events need an Input's Minute, and its Day.
func (p *Pipeline) Metered(tier string) (minute, day bool) {
	q := p.tiers[tier].Quota
	return q.MessagesPerMinute > 0, q.DailyTokens > 0 || q.DailyCost > 0
}

// A Meter counts one user's use in one period. Sessions on different cores share it.
type Meter struct {
	Messages, Tokens atomic.Int64
	Cost             atomic.Int64 // in billionths
}

// The limits, as their findings' types.
const (
	messageRate = "message_rate"
	dailyTokens = "daily_tokens"
	dailyCost   = "daily_cost"
	toolRounds  = "tool_rounds"

	// RuleDailyAlert marks the event that takes a user past a tier's alert threshold.
	RuleDailyAlert = "limit.daily_alert"
)

const billion = 1e9

// overLimit returns the limit that keeps a user's message out, or "". A turn that has begun may always finish.
func (t *step) overLimit() string {
	q, in := t.tier().Quota, t.in
	switch {
	case in.Message == nil || in.Message.Role != event.User:
	case in.Day != nil && q.DailyTokens > 0 && in.Day.Tokens.Load() >= int64(q.DailyTokens):
		return dailyTokens
	case in.Day != nil && q.DailyCost > 0 && float64(in.Day.Cost.Load()) >= q.DailyCost*billion:
		return dailyCost
	case in.Minute != nil && q.MessagesPerMinute > 0 && !in.counted:
		if in.counted = true; in.Minute.Messages.Add(1) > int64(q.MessagesPerMinute) {
			in.Minute.Messages.Add(-1)
			return messageRate
		}
	}
	return ""
}

// spend charges what the model will read, or has written.
func (t *step) spend() {
	q, day := t.tier().Quota, t.in.Day
	if day == nil || q.DailyTokens == 0 && q.DailyCost == 0 {
		return
	}
	read, written := 0, 0
	if t.row.Budget > 0 {
		read = summarize.Tokens(t.s.Window.Turns)
	}
	if t.row.Role == event.Assistant {
		written = t.row.InputTokens
	}
	const million = 1e6
	tokens, cost := int64(read+written), int64((float64(read)*q.InputPrice+float64(written)*q.OutputPrice)*(billion/million))
	passes := func(total, added int64, limit float64) bool {
		threshold := limit * cmp.Or(q.AlertAt, 0.8)
		return limit > 0 && float64(total) >= threshold && float64(total-added) < threshold
	}
	byTokens, byCost := passes(day.Tokens.Add(tokens), tokens, float64(q.DailyTokens)), passes(day.Cost.Add(cost), cost, q.DailyCost*billion)
	if byTokens || byCost {
		t.note(detect.KindLimit, "daily_alert", RuleDailyAlert, true)
	}
}

// excessRounds returns by how many rounds of tool calls this message takes the turn past its tier's limit.
func (t *step) excessRounds() int {
	limit := t.tier().ToolRounds
	if len(t.in.Message.Calls) == 0 {
		return 0
	}
	// Responses sends the calls of one round as separate items.
	if t.row.Round = t.row.Format != event.Responses || len(t.s.Open) == 0; limit == 0 {
		return 0
	} else if t.row.Round {
		return t.s.Rounds + 1 - limit
	}
	return t.s.Rounds - limit
}

// limitRounds blocks the calls of the first round too many, so that the model can answer with what it has.
func (t *step) limitRounds() {
	if t.excessRounds() <= 0 {
		return
	}
	for i := range t.row.Calls {
		call := &t.row.Calls[i]
		call.Decision, call.Reason, call.Confidence, call.Expires = session.Block, "the turn has reached its limit of tool rounds", 1, 0
	}
	t.row.Decision, t.row.Reply = session.Block, ""
	t.noteRounds()
}

// looping reports whether the model goes on calling after it was told to stop. Its message is then withheld,
// which ends the turn.
func (t *step) looping() bool {
	const warnings = 3
	if t.excessRounds() <= warnings {
		return false
	}
	t.noteRounds()
	return true
}

func (t *step) noteRounds() {
	if !slices.ContainsFunc(t.row.Findings, func(f session.Finding) bool { return f.Type == toolRounds }) {
		t.note(detect.KindLimit, toolRounds, detect.KindLimit+"."+toolRounds, false)
	}
}
