package audit

import (
	"fmt"
	"strconv"
	"strings"

	"weir/internal/pipeline"
)

func takes(more ...string) []string { return append([]string{"tenant", "since", "until"}, more...) }

var (
	aPage = Params{"limit": "100"}
	all   = Params{"limit": strconv.Itoa(MaxRows)}
)

const eventFields = `time, tenant, session_id, seq, event_id, user_id, role, control, decision, error_code, rule_hits, shadow_hits,
	tool_names, tool_decisions, tool_reasons, reviewer, round(toFloat64(injection_score), 3) AS injection, round(toFloat64(risk), 3) AS session_risk,
	input_tokens, context_tokens, latency_us, policy_version, input_hash, partition, offset`

// Questions lists what Ask answers. docs/audit.md has each as plain SQL, and a test holds the two together.
var Questions = []Question{
	{
		Name: "session", Help: "What happened in a session, oldest first.",
		Params: takes("session", "limit"), Required: "session", Defaults: all,
		sql: `SELECT ` + eventFields + ` FROM audit_events WHERE $filter ORDER BY time, offset LIMIT {limit:UInt32}`,
	},
	{
		Name: "hash", Help: "Who else sent the same input, by session, latest first.",
		Params: takes("hash", "limit"), Required: "hash", Defaults: aPage,
		sql: `SELECT tenant, user_id, session_id, count() AS events, countIf(decision = 'block') AS blocked, min(time) AS first, max(time) AS last
			FROM audit_event_rows FINAL WHERE $filter GROUP BY tenant, user_id, session_id ORDER BY last DESC, session_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "risky-users", Help: "The users whose sessions reached the highest risk.",
		Params: takes("limit"), Defaults: aPage,
		sql: `SELECT tenant, user_id, round(toFloat64(max(risk)), 3) AS peak_risk, uniqExact(session_id) AS sessions, count() AS events,
				countIf(decision = 'block') AS blocked, max(time) AS last
			FROM audit_events WHERE $filter AND user_id != '' GROUP BY tenant, user_id HAVING peak_risk > 0 OR blocked > 0
			ORDER BY peak_risk DESC, blocked DESC, tenant, user_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "risky-sessions", Help: "The sessions that reached the highest risk.",
		Params: takes("user", "limit"), Defaults: aPage,
		sql: `SELECT tenant, session_id, max(user_id) AS user, round(toFloat64(max(risk)), 3) AS peak_risk, count() AS events,
				countIf(decision = 'block') AS blocked, max(time) AS last
			FROM audit_events WHERE $filter AND session_id != '' GROUP BY tenant, session_id HAVING peak_risk > 0 OR blocked > 0
			ORDER BY peak_risk DESC, blocked DESC, tenant, session_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "rules", Help: "The noisiest rules: on how many events each acted, and fired in shadow.",
		Params: takes("policy", "limit"), Defaults: aPage,
		sql: `SELECT rule, count() AS events, countIf(has(rule_hits, rule)) AS acted, events - acted AS shadow, countIf(has(rule_hits, rule) AND decision = 'block') AS blocked
			FROM audit_events ARRAY JOIN arrayDistinct(arrayConcat(rule_hits, shadow_hits)) AS rule WHERE $filter
			GROUP BY rule ORDER BY events DESC, rule LIMIT {limit:UInt32}`,
	},
	{
		Name: "refused-calls", Help: "The tool calls that were blocked, denied or held, and why, latest first.",
		Params: takes("session", "user", "limit"), Defaults: aPage,
		sql: `SELECT time, tenant, session_id, seq, user_id, tool, call_decision, reason, round(toFloat64(c), 3) AS confidence, reviewer, rule_hits
			FROM audit_events ARRAY JOIN tool_names AS tool, tool_decisions AS call_decision, tool_reasons AS reason, tool_confidences AS c
			WHERE $filter AND call_decision != 'allow' ORDER BY time DESC, offset DESC, tool LIMIT {limit:UInt32}`,
	},
	{
		Name: "restores", Help: "Who restored which placeholders, latest first.",
		Params: takes("session", "user", "limit"), Defaults: aPage,
		sql: `SELECT time, tenant, session_id, user_id, actor, target, call_id, outcome, restored, withheld, unresolved
			FROM audit_restores WHERE $filter ORDER BY time DESC, id LIMIT {limit:UInt32}`,
	},
	{
		Name: "usage", Help: "Tokens and cost by tenant.",
		Params: takes("user", "limit"), Defaults: all,
		sql: `SELECT tenant, count() AS events, sum(context_tokens) AS tokens_read, sumIf(input_tokens, role = 'assistant') AS tokens_written
			FROM audit_events WHERE $filter GROUP BY tenant ORDER BY tokens_read + tokens_written DESC, tenant LIMIT {limit:UInt32}`,
	},
	{
		Name: "latency", Help: "Percentiles of the time in each stage, and from publish to record, in microseconds.",
		Params: takes("policy"),
		sql:    latencySQL(),
	},
	{
		Name: "search", Help: "Events that match, latest first.",
		Params: takes("session", "user", "decision", "rule", "policy", "limit"), Defaults: aPage,
		sql: `SELECT ` + eventFields + ` FROM audit_events WHERE $filter ORDER BY time DESC, offset DESC LIMIT {limit:UInt32}`,
	},
	{
		Name: "traffic", Help: "Decisions and latency in buckets of time, oldest first. Empty buckets are left out.",
		Params: takes("policy", "step"), Defaults: Params{"since": "1h", "until": "now", "step": "1m"},
		sql: `SELECT toDateTime64(intDiv(toUnixTimestamp64Second(time), {step:UInt32}) * {step:UInt32}, 0, 'UTC') AS bucket, count() AS events, ` +
			forEach(decisions, `countIf(decision = '%[1]s') AS %[1]s`) + `,
				round(quantileBFloat16(0.5)(latency_us) / 1000, 2) AS p50_ms, round(quantileBFloat16(0.99)(latency_us) / 1000, 2) AS p99_ms
			FROM audit_events WHERE $filter GROUP BY bucket ORDER BY bucket`,
	},
}

func forEach(names []string, format string) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = fmt.Sprintf(format, name)
	}
	return strings.Join(items, ", ")
}

func latencySQL() string {
	const stage = `('%[1]s', countIf(%[1]s_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(%[1]s_us, %[1]s_us > 0))`
	return `SELECT s.1 AS stage, s.2 AS events, round(s.3[1], 1) AS p50_us, round(s.3[2], 1) AS p90_us, round(s.3[3], 1) AS p99_us, round(s.3[4], 1) AS p999_us
		FROM (SELECT [` + forEach(pipeline.StageNames[:], stage) + `, ('end_to_end', count(), quantilesBFloat16(0.5, 0.9, 0.99, 0.999)(latency_us))] AS stages
			FROM audit_events WHERE $filter) ARRAY JOIN stages AS s WHERE events > 0`
}
