package audit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Params are a question's parameters as the user wrote them. One that is absent does not filter, and one that is
// empty does: without "tenant" an answer covers all tenants, and with "tenant": "" only events that named none.
type Params map[string]string

// A ParamError reports a parameter that is unknown, missing or malformed. It never quotes the value.
type ParamError struct{ Param, Problem string }

func (e *ParamError) Error() string { return e.Param + ": " + e.Problem }

// A Param is something that questions can be narrowed by.
type Param struct {
	Name, Help string
	condition  string // joins the question's filter when the parameter is given
	parse      func(text string, now time.Time) (any, error)
}

// MaxRows is the most rows that a question gives.
const MaxRows = 100_000

const (
	maxBuckets = 10_000
	day        = 24 * time.Hour
)

var decisions = []string{"allow", "sanitize", "review", "block", "reject", "duplicate"}

// Parameters lists every parameter of any question.
var Parameters = []Param{
	{"tenant", "Only this tenant; empty for events that name none. All tenants when absent.", `tenant = {tenant:String}`, parseName},
	{"session", "Only this session ID.", `session_id = {session:String}`, parseName},
	{"user", "Only this user ID.", `user_id = {user:String}`, parseName},
	{"hash", "An input_hash, or several with commas between.", `input_hmac IN (SELECT toFixedString(unhex(arrayJoin({hash:Array(String)})), 16))`, parseHashes},
	{"decision", "Only this decision: " + strings.Join(decisions, ", ") + ".", `decision = {decision:String}`, parseDecision},
	{"rule", "Only events that hit this rule, acted on or in shadow.", `(has(rule_hits, {rule:String}) OR has(shadow_hits, {rule:String}))`, parseName},
	{"policy", "Only this policy version.", `policy_version = {policy:String}`, parseName},
	{"since", "From this time: RFC 3339, a date (UTC), or how long ago, such as 24h or 7d.", `time >= fromUnixTimestamp64Milli({since:Int64})`, parseTime},
	{"until", "Before this time, written like since.", `time < fromUnixTimestamp64Milli({until:Int64})`, parseTime},
	{"limit", "The most rows to give.", "", parseLimit},
	{"step", "The length of a bucket in whole seconds, such as 10s, 5m or 1d.", "", parseStep},
}

// late lists the parameters on which two copies of a row may disagree, as a reject does that was replayed under
// another policy. They filter after FINAL has picked a copy, and the rest before, which is far cheaper.
var late = []string{"decision", "rule", "policy"}

func parseName(text string, _ time.Time) (any, error) {
	if len(text) > 1024 {
		return nil, errors.New("use at most 1,024 bytes")
	}
	return text, nil
}

func parseHashes(text string, _ time.Time) (any, error) {
	hashes := strings.Split(text, ",")
	for _, hash := range hashes {
		if !IsHash(hash) {
			return nil, errors.New("use an input_hash, which is 32 hexadecimal digits")
		}
	}
	return hashes, nil
}

func parseDecision(text string, _ time.Time) (any, error) {
	if !slices.Contains(decisions, text) {
		return nil, errors.New("use one of " + strings.Join(decisions, ", "))
	}
	return text, nil
}

func parseLimit(text string, _ time.Time) (any, error) {
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 || limit > MaxRows {
		return nil, fmt.Errorf("use a whole number from 1 to %d", MaxRows)
	}
	return limit, nil
}

// parseStep returns seconds.
func parseStep(text string, _ time.Time) (any, error) {
	step, ok := parseDuration(text)
	if !ok || step == 0 || step%time.Second != 0 || step > 366*day {
		return nil, errors.New("use whole seconds up to a year, such as 10s, 5m or 1d")
	}
	return int64(step / time.Second), nil
}

// parseTime returns Unix milliseconds, within the times that a row can have.
func parseTime(text string, now time.Time) (any, error) {
	t, err := ParseTime(text, now)
	return min(max(t.UnixMilli(), 0), lastTime+1), err
}

// ParseTime reads RFC 3339, a date in UTC, "now", or how long before now, such as 24h or 7d.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if ago, ok := parseDuration(text); ok || text == "now" {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("use a time such as 2026-03-01T09:30:00Z, a date such as 2026-03-01, or how long ago, such as 24h or 7d")
}

func parseDuration(text string) (time.Duration, bool) {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(number, 10, 32)
		return time.Duration(min(days, uint64(math.MaxInt64/day))) * day, err == nil
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= 0
}
