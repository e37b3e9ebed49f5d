-- The hash key, wrapped by the master key. Unwrapping it at start-up is how a wrong master key is caught.
CREATE TABLE keyring (
    name    text PRIMARY KEY,
    wrapped bytea NOT NULL
);

-- One row a session. key is a keyed hash of the tenant and the session ID.
CREATE TABLE session_heads (
    key         uuid PRIMARY KEY,
    tenant      text NOT NULL,
    session_id  text NOT NULL,
    user_id     text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    wrapped_key bytea NOT NULL
);

CREATE INDEX ON session_heads (session_id);

-- Append only. A row holds what was decided about a session's inputs in one batch, sealed under the session's
-- key. The primary key is the fence: an instance with stale state writes a first_row that is taken.
CREATE TABLE session_log (
    session    uuid NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    first_row  integer NOT NULL,
    seq        integer NOT NULL,
    payload    bytea NOT NULL,
    PRIMARY KEY (session, first_row)
);

-- Ciphertext does not compress.
ALTER TABLE session_log ALTER COLUMN payload SET STORAGE EXTERNAL;

-- Append only, and readable without the key: a row for each constraint, and another when it ends.
CREATE TABLE constraint_log (
    session uuid NOT NULL,
    seq     integer NOT NULL,
    n       integer NOT NULL,
    ended   boolean NOT NULL,
    -- The constraint's kind, or why it ended.
    label   text NOT NULL,
    text    text NOT NULL,
    PRIMARY KEY (session, seq, n, ended)
);

-- Screened passages. The tenant '*' serves every tenant that has no collection of the name.
CREATE TABLE knowledge (
    tenant     text NOT NULL,
    collection text NOT NULL,
    loaded_at  timestamptz NOT NULL DEFAULT now(),
    sources    text[] NOT NULL,
    passages   text[] NOT NULL,
    PRIMARY KEY (tenant, collection)
);

CREATE VIEW sessions AS
SELECT h.tenant, h.session_id, h.user_id, l.seq AS events, h.created_at, l.written_at AS updated_at
FROM session_heads h,
     LATERAL (SELECT seq, written_at FROM session_log WHERE session = h.key ORDER BY first_row DESC LIMIT 1) l
WHERE l.seq > 0;

CREATE VIEW constraints AS
SELECT h.tenant, h.session_id, h.user_id, c.seq || '.' || c.n AS id, c.seq, c.label AS kind, c.text,
       coalesce(e.label, 'active') AS status
FROM session_heads h
JOIN constraint_log c ON c.session = h.key AND NOT c.ended
LEFT JOIN constraint_log e ON (e.session, e.seq, e.n) = (c.session, c.seq, c.n) AND e.ended;
