-- Rows from..from+count of a made-up trail of total rows in the 30 days before end. Each is a function of its number,
-- so a range can be loaded again. 2,000 sessions of about 20 events are open at a time; a user has about 5, and
-- a few of the 200 tenants have most users. One input in 50 is one of 1,000 common texts.
INSERT INTO audit_event_rows (
    time, tenant, session_id, event_id, user_id, seq, profile, tier, role, decision, error_code, input_hmac,
    rule_hits, shadow_hits, tool_names, tool_decisions, tool_reasons, tool_confidences, injection_score, abuse_score, risk,
    input_tokens, context_tokens, policy_version, latency_us, parse_us, pii_us, injection_us, output_us, tools_us,
    constraints_us, context_us, topic, topic_id, partition, offset)
WITH
    number AS n, intHash64(n + 1) AS a, intHash64(a) AS b, intHash64(b) AS c,
    a % 2000 AS lane, n + lane * 20 AS step, intHash64(intDiv(step, 40000) * 2000 + lane + 1) AS s,
    intHash64(s) % intDiv({total:UInt64}, 100) AS u, b % 1000 AS kind,
    ['user', 'assistant', 'user', 'assistant', 'user', 'assistant', 'assistant', 'tool'][1 + c % 8] AS who,
    c % 8 = 6 AS calls, calls AND kind >= 900 AS refused, s % 25 = 0 AS hostile,
    who = 'user' AND (hostile AND kind >= 700 OR kind >= 998) AS attack, kind < 200 AS personal,
    1 / (0.02 + intDiv(b, 1000) % 10007 / 10007) AS size, size * (1 + intDiv(c, 8) % 1009 / 1009) AS work
SELECT
    fromUnixTimestamp64Milli(toInt64({end:Int64} - 2592000000 * (1 - n / {total:UInt64}))),
    concat('tenant-', toString(toUInt32(200 * pow(intHash64(u) % 1000 / 1000, 4)))),
    toString(reinterpretAsUUID(sipHash128(s))),
    if(s % 2 = 0, concat('weir-', toString(s % 12), '-', toString(n)), concat('msg_', lower(hex(a)))),
    concat('user-', lower(hex(intHash32(u)))), 1 + intDiv(step % 40000, 2000), '', ['free', 'free', 'pro'][1 + u % 3], who,
    multiIf(attack, 'block', refused, if(kind % 2, 'block', 'review'), personal, 'sanitize', kind = 200, 'reject', kind = 201, 'duplicate', 'allow'),
    if(kind = 200, 'invalid_message', ''), sipHash128(if(a % 50 = 7, c % 1000, a)),
    multiIf(attack, [concat('injection.', ['override', 'classifier', 'persona', 'leak'][1 + kind % 4])], refused, ['policy.destructive'],
        personal, arraySlice(['pii.person', 'pii.email', 'pii.phone', 'pii.address', 'pii.card', 'secret.token'], 1 + kind % 6, 1 + kind % 7 % 2), []),
    if(kind % 20 = 3, [['pii.location', 'injection.suspect', 'content.abuse'][1 + kind % 3]], []),
    if(calls, [concat('tool_', toString(a % 40))], []),
    if(calls, [if(refused, if(kind % 2, 'block', 'review'), 'allow')], []),
    if(calls, [if(refused, 'the call deletes data that the user did not mention', 'the user asked for it')], []),
    if(calls, [0.5 + kind % 50 / 100], []),
    multiIf(attack, 0.9 + kind % 100 / 1000, who = 'assistant', 0, a % 97 / 1000), if(who = 'assistant', a % 89 / 1000, 0),
    multiIf(attack, 1 + c % 3001 / 1000, hostile, c % 1009 / 1000, 0),
    toUInt32(12 * size), if(who = 'assistant' OR attack, 0, 200 + intDiv(step % 40000, 6)),
    lower(hex(intHash64(intDiv(n * 4, {total:UInt64}) + 1))), toUInt64(4000 + 900 * work),
    round(0.8 * work, 3), round(2.1 * work + kind / 997, 3), if(who = 'assistant', 0, round(1.7 * work, 3)), if(who = 'assistant', round(work, 3), 0),
    if(calls, round(3 * work, 3), 0), if(who = 'user', round(0.4 * work, 3), 0), round(1 + a % 5003 / 1000, 3),
    'chat.events', 1, s % 12, n
FROM numbers({from:UInt64}, {count:UInt64})
