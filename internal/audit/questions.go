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
	input_tokens, context_tokens, latency_us, policy_version, if(empty(input_hmac), '', lower(hex(input_hmac))) AS input_hash, partition, offset`

var eventFieldNames = strings.Fields(`time tenant session_id seq event_id user_id role control decision error_code rule_hits shadow_hits
	tool_names tool_decisions tool_reasons reviewer injection session_risk input_tokens context_tokens latency_us policy_version input_hash partition offset`)

// events is audit_events, narrowed by the parameters and by only. FINAL is most of any answer's cost, and a view
// cannot put its caller's filter before it. only must hold for a row's winning copy if it holds for any.
func events(only string) string {
	return `(SELECT * FROM audit_event_rows FINAL PREWHERE $early AND (` + only + `) WHERE $late)`
}

var (
	timed       = append(pipeline.StageNames[:], "end_to_end")
	everyEvent  = events(`true`)
	riskyEvents = events(`(risk > 0 OR decision = 'block') AND session_id != ''`)
)

// Questions lists what Ask answers. docs/audit.md has each as plain SQL on the views, and a test compares the answers.
var Questions = []Question{
	{
		Name: "session", Help: "What happened in a session, oldest first.",
		Params: takes("session", "limit"), Required: "session", Defaults: all,
		Columns: eventFieldNames,
		sql:     `SELECT ` + eventFields + ` FROM ` + everyEvent + ` ORDER BY time, offset LIMIT {limit:UInt32}`,
	},
	{
		Name: "hash", Help: "Who else sent the same input, by session, latest first.",
		Params: takes("hash", "limit"), Required: "hash", Defaults: aPage,
		Columns: strings.Fields("tenant user_id session_id events blocked first last"),
		// It counts positions, because FINAL would widen the index's few ranges to all that they overlap in other parts.
		sql: `SELECT tenant, user_id, session_id, uniqExact(topic_id, partition, offset) AS events,
				uniqExactIf((topic_id, partition, offset), decision = 'block') AS blocked, min(time) AS first, max(time) AS last
			FROM audit_event_rows WHERE $early GROUP BY tenant, user_id, session_id ORDER BY last DESC, session_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "risky-users", Help: "The users whose sessions reached the highest risk, or were blocked most.",
		Params: takes("limit"), Defaults: aPage,
		Columns: strings.Fields("tenant user_id peak_risk sessions risky_events blocked last"),
		sql: `SELECT tenant, user_id, round(toFloat64(max(risk)), 3) AS peak_risk, uniqExact(session_id) AS sessions, count() AS risky_events,
				countIf(decision = 'block') AS blocked, max(time) AS last
			FROM ` + riskyEvents + ` WHERE user_id != '' GROUP BY tenant, user_id
			ORDER BY peak_risk DESC, blocked DESC, tenant, user_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "risky-sessions", Help: "The sessions that reached the highest risk, or were blocked most.",
		Params: takes("user", "limit"), Defaults: aPage,
		Columns: strings.Fields("tenant session_id user peak_risk risky_events blocked last"),
		sql: `SELECT tenant, session_id, max(user_id) AS user, round(toFloat64(max(risk)), 3) AS peak_risk, count() AS risky_events,
				countIf(decision = 'block') AS blocked, max(time) AS last
			FROM ` + riskyEvents + ` GROUP BY tenant, session_id
			ORDER BY peak_risk DESC, blocked DESC, tenant, session_id LIMIT {limit:UInt32}`,
	},
	{
		Name: "rules", Help: "The noisiest rules: on how many events each acted, and fired only in shadow.",
		Params: takes("policy", "limit"), Defaults: aPage,
		Columns: strings.Fields("rule events acted shadow blocked"),
		// Events have few different sets of rules, so they are counted before the sets are taken apart.
		sql: `SELECT rule, sum(n) AS events, sumIf(n, has(rule_hits, rule)) AS acted, sumIf(n, NOT has(rule_hits, rule)) AS shadow,
				sumIf(blocks, has(rule_hits, rule)) AS blocked
			FROM (SELECT rule_hits, shadow_hits, count() AS n, countIf(decision = 'block') AS blocks
				FROM ` + events(`notEmpty(rule_hits) OR notEmpty(shadow_hits) OR session_id = ''`) + ` GROUP BY rule_hits, shadow_hits)
			ARRAY JOIN arrayDistinct(arrayConcat(rule_hits, shadow_hits)) AS rule
			GROUP BY rule ORDER BY events DESC, rule LIMIT {limit:UInt32}`,
	},
	{
		Name: "refused-calls", Help: "The tool calls that were blocked, denied or held, and why, latest first.",
		Params: takes("session", "user", "limit"), Defaults: aPage, latestFirst: true,
		Columns: strings.Fields("time tenant session_id seq user_id tool call_decision reason confidence reviewer rule_hits"),
		sql: `SELECT time, tenant, session_id, seq, user_id, tool, call_decision, reason, round(toFloat64(c), 3) AS confidence, reviewer, rule_hits
			FROM ` + events(`has(tool_decisions, 'block') OR has(tool_decisions, 'review')`) + `
			ARRAY JOIN tool_names AS tool, tool_decisions AS call_decision, tool_reasons AS reason, tool_confidences AS c
			WHERE call_decision != 'allow' ORDER BY time DESC, offset DESC, tool LIMIT {limit:UInt32}`,
	},
	{
		Name: "restores", Help: "Who restored which placeholders, latest first.",
		Params: takes("session", "user", "limit"), Defaults: aPage, latestFirst: true,
		Columns: strings.Fields("time tenant session_id user_id actor target call_id outcome restored withheld unresolved"),
		sql: `SELECT time, tenant, session_id, user_id, actor, target, call_id, outcome, restored, withheld, unresolved
			FROM audit_restore_rows FINAL PREWHERE $early ORDER BY time DESC, id LIMIT {limit:UInt32}`,
	},
	{
		Name: "usage", Help: "Tokens and cost by tenant, at the prices that were in force.",
		Params: takes("user", "limit"), Defaults: all,
		Columns: strings.Fields("tenant events tokens_read tokens_written cost estimated_tokens"),
		// Grouping by one number costs a third of grouping by three labels.
		sql: `WITH p.policy_version = '' AS estimated
			SELECT tenant, sum(n) AS events, sum(read) AS tokens_read, sum(written) AS tokens_written,
				round(sum(read * if(estimated, first_input, input_price)[tier] + written * if(estimated, first_output, output_price)[tier]) / 1e6, 6) AS cost,
				sumIf(read + written, estimated) AS estimated_tokens
			FROM (SELECT any(e.tenant) AS tenant, any(e.tier) AS tier, any(e.policy_version) AS policy_version,
					count() AS n, sum(context_tokens) AS read, sum(input_tokens * (role = 'assistant')) AS written
				FROM ` + everyEvent + ` AS e GROUP BY sipHash64(e.tenant) + sipHash64(1, e.tier) + sipHash64(2, e.policy_version)) AS u
			LEFT JOIN audit_prices AS p ON p.policy_version = u.policy_version
			CROSS JOIN (SELECT argMin(input_price, first_noted) AS first_input, argMin(output_price, first_noted) AS first_output FROM audit_prices) AS f
			GROUP BY tenant ORDER BY cost DESC, tokens_read DESC, tenant LIMIT {limit:UInt32}`,
	},
	{
		Name: "latency", Help: "Percentiles of the time in each stage, and from publish to record, in microseconds.",
		Params:  takes("policy"),
		Columns: strings.Fields("stage events p50_us p90_us p99_us p999_us"),
		// A time's first 16 bits are its bucket in quantilesBFloat16, and GROUP BY counts them faster than that does.
		// In each grouping set, only its own stage's bucket is not zero.
		sql: `SELECT [` + forEach(timed, `'%s'`) + `][i] AS stage, events,
				round(us[1], 1) AS p50_us, round(us[2], 1) AS p90_us, round(us[3], 1) AS p99_us, round(us[4], 1) AS p999_us
			FROM (SELECT arrayFirstIndex(b -> b > 0, buckets) AS i, sum(n) AS events,
					quantilesBFloat16Weighted(0.5, 0.9, 0.99, 0.999)(reinterpretAsFloat32(bitShiftLeft(toUInt32(buckets[i]), 16)), n) AS us
				FROM (SELECT [` + forEach(timed, `%s`) + `] AS buckets, count() AS n
					FROM (WITH toFloat32(greatest(latency_us, 1)) AS end_to_end_us
						SELECT ` + forEach(timed, `toUInt16(bitShiftRight(reinterpretAsUInt32(%[1]s_us), 16)) AS %[1]s`) + ` FROM ` + everyEvent + `)
					GROUP BY GROUPING SETS (` + forEach(timed, `(%s)`) + `))
				GROUP BY i) WHERE i > 0 ORDER BY i`,
	},
	{
		Name: "search", Help: "Events that match, latest first.",
		Params: takes("session", "user", "decision", "rule", "policy", "limit"), Defaults: aPage, latestFirst: true,
		Columns: eventFieldNames,
		sql:     `SELECT ` + eventFields + ` FROM ` + everyEvent + ` ORDER BY time DESC, offset DESC LIMIT {limit:UInt32}`,
	},
	{
		Name: "traffic", Help: "Decisions and latency in buckets of time, oldest first. Empty buckets are left out.",
		Params: takes("policy", "step"), Defaults: Params{"since": "1h", "until": "now", "step": "1m"},
		Columns: strings.Fields("bucket events allow sanitize review block reject duplicate p50_ms p99_ms"),
		sql: `SELECT toDateTime64(second, 0, 'UTC') AS bucket, events, ` + strings.Join(decisions, ", ") + `, round(us[1] / 1000, 2) AS p50_ms, round(us[2] / 1000, 2) AS p99_ms
			FROM (SELECT intDiv(toUnixTimestamp64Milli(time), {step:UInt32} * 1000) * {step:UInt32} AS second, count() AS events,
				` + forEach(decisions, `countIf(decision = '%[1]s') AS %[1]s`) + `, quantilesBFloat16(0.5, 0.99)(latency_us) AS us
				FROM ` + everyEvent + ` GROUP BY second) ORDER BY second`,
	},
}

func forEach(names []string, format string) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = fmt.Sprintf(format, name)
	}
	return strings.Join(items, ", ")
}
