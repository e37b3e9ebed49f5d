-- A row that is loaded twice has the same sorting key and time, so the engine folds it into one.
CREATE TABLE IF NOT EXISTS audit_event_rows (
    time           DateTime64(3, 'UTC') CODEC(Delta, LZ4),
    tenant         LowCardinality(String),
    session_id     String,
    event_id       String,
    user_id        String,
    seq            UInt32,
    profile        LowCardinality(String),
    tier           LowCardinality(String),
    role           LowCardinality(String),
    control        LowCardinality(String),
    decision       LowCardinality(String),
    purpose        LowCardinality(String),
    consent        String,
    reviewer       String,
    error_code     LowCardinality(String),
    input_hmac     FixedString(16) CODEC(NONE),
    rule_hits      Array(LowCardinality(String)),
    shadow_hits    Array(LowCardinality(String)),
    fallbacks      Array(LowCardinality(String)),
    tool_names     Array(String),
    tool_decisions Array(LowCardinality(String)),
    tool_reasons   Array(LowCardinality(String)),
    tool_confidences Array(Float32),
    injection_score Float32,
    abuse_score    Float32,
    risk           Float32,
    input_tokens   UInt32,
    context_tokens UInt32,
    policy_version LowCardinality(String),
    latency_us     UInt64,
    parse_us       Float32,
    pii_us         Float32,
    injection_us   Float32,
    output_us      Float32,
    tools_us       Float32,
    constraints_us Float32,
    context_us     Float32,
    topic          LowCardinality(String),
    topic_id       UInt64,
    partition      Int32,
    offset         Int64,
    -- An input that is replayed after its erasure is refused unread. That must not replace what was decided.
    screened       UInt8 MATERIALIZED NOT has(rule_hits, 'policy.erased')
)
ENGINE = ReplacingMergeTree(screened)
PARTITION BY toYYYYMM(time)
ORDER BY (session_id, topic_id, partition, offset);

CREATE VIEW IF NOT EXISTS audit_events AS
SELECT * EXCEPT input_hmac, if(empty(input_hmac), '', lower(hex(input_hmac))) AS input_hash
FROM audit_event_rows FINAL;

-- A streamed restore writes a row before it gives out anything, and replaces it when it ends.
CREATE TABLE IF NOT EXISTS audit_restore_rows (
    time       DateTime64(3, 'UTC'),
    id         String,
    tenant     LowCardinality(String),
    session_id String,
    user_id    String,
    actor      String,
    target     LowCardinality(String),
    call_id    String,
    outcome    LowCardinality(String),
    restored   Array(String),
    withheld   Array(String),
    unresolved UInt32,
    rule_hits  Array(LowCardinality(String)),
    finished   Bool
)
ENGINE = ReplacingMergeTree(finished)
PARTITION BY toYYYYMM(time)
ORDER BY (session_id, id);

CREATE VIEW IF NOT EXISTS audit_restores AS
SELECT * EXCEPT finished FROM audit_restore_rows FINAL;
