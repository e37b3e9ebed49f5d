-- Merging column by column costs a third of merging row by row, and wider merges rewrite each row fewer times.
ALTER TABLE audit_event_rows MODIFY SETTING
    vertical_merge_algorithm_min_rows_to_activate = 1, min_bytes_for_wide_part = 4000000, merge_selector_base = 10;

ALTER TABLE audit_event_rows ADD INDEX IF NOT EXISTS by_hash input_hmac TYPE bloom_filter(0.002) GRANULARITY 1;

-- In the background. Until it is done, look-ups in the old parts are only slower.
ALTER TABLE audit_event_rows MATERIALIZE INDEX by_hash SETTINGS mutations_sync = 0;

-- No view stores anything, so a reloaded row counts once in each, and erasure and retention reach them all.
-- Copies of a row have one time, so FINAL need not compare months.
CREATE OR REPLACE VIEW audit_events AS
SELECT * EXCEPT input_hmac, if(empty(input_hmac), '', lower(hex(input_hmac))) AS input_hash
FROM audit_event_rows FINAL
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW audit_risks AS
SELECT time, tenant, session_id, event_id, user_id, decision, risk
FROM audit_event_rows FINAL
PREWHERE (risk > 0 OR decision = 'block') AND session_id != ''
SETTINGS do_not_merge_across_partitions_select_final = 1;

-- PREWHERE drops rows before FINAL picks among copies. Unlinked rows all stay, since only their copies disagree:
-- one may be the refusal of a replay after an erasure, which has to lose.
CREATE OR REPLACE VIEW audit_rule_hits AS
SELECT time, tenant, session_id, event_id, user_id, policy_version, decision, rule, NOT has(rule_hits, rule) AS in_shadow
FROM audit_event_rows FINAL
ARRAY JOIN arrayDistinct(arrayConcat(rule_hits, shadow_hits)) AS rule
PREWHERE notEmpty(rule_hits) OR notEmpty(shadow_hits) OR session_id = ''
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW audit_tool_calls AS
SELECT time, tenant, session_id, seq, user_id, tool, call_decision, reason, confidence, reviewer, rule_hits
FROM audit_event_rows FINAL
ARRAY JOIN tool_names AS tool, tool_decisions AS call_decision, tool_reasons AS reason, tool_confidences AS confidence
PREWHERE notEmpty(tool_decisions)
SETTINGS do_not_merge_across_partitions_select_final = 1;

-- Prices are for a million tokens, by tier.
CREATE TABLE IF NOT EXISTS audit_price_rows (
    policy_version String,
    noted          DateTime64(3, 'UTC'),
    input_prices   Map(String, Float64),
    output_prices  Map(String, Float64)
)
ENGINE = ReplacingMergeTree
ORDER BY (policy_version, noted);

CREATE OR REPLACE VIEW audit_prices AS
SELECT policy_version, min(noted) AS first_noted, argMax(input_prices, noted) AS input_price, argMax(output_prices, noted) AS output_price
FROM audit_price_rows
GROUP BY policy_version;

CREATE OR REPLACE VIEW audit_usage AS
SELECT day, tenant, tier, u.policy_version AS policy_version, events, tokens_read, tokens_written, p.policy_version = '' AS estimated,
    (tokens_read * if(estimated, first_input, input_price)[tier] + tokens_written * if(estimated, first_output, output_price)[tier]) / 1e6 AS cost
FROM (
    SELECT toDate(time) AS day, tenant, tier, policy_version, count() AS events,
        sum(context_tokens) AS tokens_read, sum(input_tokens * (role = 'assistant')) AS tokens_written
    FROM audit_events GROUP BY day, tenant, tier, policy_version) AS u
LEFT JOIN audit_prices AS p ON p.policy_version = u.policy_version
CROSS JOIN (SELECT argMin(input_price, first_noted) AS first_input, argMin(output_price, first_noted) AS first_output FROM audit_prices) AS f;

CREATE OR REPLACE VIEW audit_latency AS
SELECT s.1 AS stage, s.2 AS events, round(s.3[1], 1) AS p50_us, round(s.3[2], 1) AS p90_us, round(s.3[3], 1) AS p99_us, round(s.3[4], 1) AS p999_us
FROM (
    SELECT [
        ('parse', countIf(parse_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(parse_us, parse_us > 0)),
        ('pii', countIf(pii_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(pii_us, pii_us > 0)),
        ('injection', countIf(injection_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(injection_us, injection_us > 0)),
        ('output', countIf(output_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(output_us, output_us > 0)),
        ('tools', countIf(tools_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(tools_us, tools_us > 0)),
        ('constraints', countIf(constraints_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(constraints_us, constraints_us > 0)),
        ('context', countIf(context_us > 0), quantilesBFloat16If(0.5, 0.9, 0.99, 0.999)(context_us, context_us > 0)),
        ('end_to_end', count(), quantilesBFloat16(0.5, 0.9, 0.99, 0.999)(latency_us))] AS stages
    FROM audit_events
    WHERE time >= toDateTime64({since:String}, 3, 'UTC') AND time < toDateTime64({until:String}, 3, 'UTC'))
ARRAY JOIN stages AS s
WHERE events > 0;
