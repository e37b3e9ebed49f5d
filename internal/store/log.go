package store

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/session"
	"weir/internal/wire"
)

type sessionKey = [16]byte

// A handle is what the store needs to write to a session again.
type handle struct {
	key     sessionKey
	secret  []byte // nil until the session has a head
	userID  string
	written time.Time
}

// formatVersion is the first byte of a payload's plain text.
const formatVersion = 1

// ErrStale reports that a session has changed since it was loaded.
var ErrStale = errors.New("one of these sessions was written by another instance, erased or expired since it was loaded")

func (s *Store) keyOf(id session.ID) sessionKey {
	return s.subjectKey(engine.Subject{Kind: engine.OfSession, Tenant: id.Tenant, Name: id.Session})
}

// label binds a payload to its place, so that it cannot be moved to another session or position.
func label(key sessionKey, first int32) []byte {
	return binary.BigEndian.AppendUint32(key[:], uint32(first))
}

// Load reads whole sessions in one query.
func (s *Store) Load(ctx context.Context, ids []session.ID) ([]engine.Log, error) {
	logs, handles, wanted := make([]engine.Log, len(ids)), make([]*handle, len(ids)), make([]sessionKey, len(ids))
	for i, id := range ids {
		wanted[i] = s.keyOf(id)
		handles[i] = &handle{key: wanted[i]}
		logs[i].Handle = handles[i]
	}
	// OFFSET 0 keeps the look-ups by index even when the plan was made for empty tables.
	rows, _ := s.pool.Query(ctx, `SELECT w.i, h.user_id, h.wrapped_key, l.first_row, l.payload, l.written_at
		FROM unnest($1::uuid[]) WITH ORDINALITY AS w (key, i),
		LATERAL (SELECT * FROM session_heads WHERE key = w.key OFFSET 0) h,
		LATERAL (SELECT * FROM session_log WHERE session = h.key OFFSET 0) l
		ORDER BY w.i, l.first_row`, wanted)
	var i int
	var first int32
	var userID string
	var wrapped, payload []byte
	var key keys.Key
	var written time.Time
	_, err := pgx.ForEachRow(rows, []any{&i, &userID, &wrapped, &first, &payload, &written}, func() (err error) {
		h, log := handles[i-1], &logs[i-1]
		if h.written = written; h.secret == nil {
			if h.secret, _, err = s.ring.Unwrap(wrapped, h.key[:]); err != nil {
				return err
			}
			h.userID, key = userID, keys.NewKey(h.secret)
		}
		log.Rows, err = openChunk(log.Rows, key, h.key, first, payload)
		return err
	})
	return logs, wrap("load sessions", err)
}

// Append writes the changes in one transaction and one round trip.
func (s *Store) Append(ctx context.Context, changes engine.Changes) error {
	var heads, owners headColumns
	var log logColumns
	var constraints constraintColumns
	room := appendRooms.Get().(*appendRoom)
	defer appendRooms.Put(room)
	plain, sealed := room.plain, room.sealed[:0]
	var users, idle []sessionKey
	now := time.Now()
	for _, chunk := range changes.Chunks {
		h := chunk.Handle.(*handle)
		if h.secret != nil && now.Sub(h.written) > s.Retention/2 { // it may have expired
			idle = append(idle, h.key)
		}
		// An erasure bans each session that it knows to be the user's. One that names them only now is not among those.
		if h.written = now; h.userID != chunk.UserID {
			users = append(users, s.subjectKey(engine.Subject{Kind: engine.OfUser, Tenant: chunk.ID.Tenant, Name: chunk.UserID}))
		}
		if h.secret == nil {
			h.secret = keys.Secret()
			heads.add(h.key, chunk, s.ring.Wrap(h.secret, h.key[:]))
		} else if h.userID != chunk.UserID {
			owners.add(h.key, chunk, nil)
		}
		h.userID, plain = chunk.UserID, append(plain[:0], formatVersion)
		for _, row := range chunk.Rows {
			plain = wire.Append(plain, row)
			constraints.add(h.key, row)
		}
		log.keys, log.firsts, log.seqs = append(log.keys, h.key), append(log.firsts, int32(chunk.First)), append(log.seqs, int32(chunk.Seq))
		log.starts = append(log.starts, int32(len(sealed)))
		sealed = keys.NewKey(h.secret).Seal(slices.Grow(sealed, len(plain)+keys.Overhead), plain, label(h.key, int32(chunk.First)))
		log.ends = append(log.ends, int32(len(sealed)))
	}
	room.plain, room.sealed = plain, sealed
	// No statement may skip a conflict: the duplicate key is the fence.
	batch := new(pgx.Batch)
	batch.Queue(`SELECT weir_fence($1, $2, $3, $4)`, deletionLock, changes.Mark, append(users, log.keys...), idle)
	if heads.keys != nil {
		batch.Queue(`INSERT INTO session_heads (key, tenant, session_id, user_id, wrapped_key, partition)
			SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::bytea[], $6::int[])`,
			heads.keys, heads.tenants, heads.sessions, heads.users, heads.wrapped, heads.partitions)
	}
	for i, key := range owners.keys {
		batch.Queue(`UPDATE session_heads SET user_id = $2 WHERE key = $1`, key, owners.users[i])
	}
	if c := constraints; c.keys != nil {
		batch.Queue(`INSERT INTO constraint_log SELECT * FROM unnest($1::uuid[], $2::int[], $3::int[], $4::bool[], $5::text[], $6::text[])`,
			c.keys, c.seqs, c.ns, c.ended, c.labels, c.texts)
	}
	s.queueDuties(batch, changes)
	s.queueUsage(batch, changes.Spent)
	// The payloads go as one value, which pgx copies once, where it would grow a buffer again and again for a list, and last
	// for the same reason.
	batch.Queue(`INSERT INTO session_log (session, first_row, seq, payload) SELECT key, first, seq, substr($6::bytea, start + 1, stop - start)
		FROM unnest($1::uuid[], $2::int[], $3::int[], $4::int[], $5::int[]) AS chunk (key, first, seq, start, stop)`,
		log.keys, log.firsts, log.seqs, log.starts, log.ends, sealed)
	err := s.pool.SendBatch(ctx, batch).Close()
	const uniqueViolation = "23505"
	if refusal := new(pgconn.PgError); errors.As(err, &refusal) && refusal.Code == uniqueViolation {
		err = ErrStale
	}
	return wrap("save sessions", err)
}

type logColumns struct {
	keys                       []sessionKey
	firsts, seqs, starts, ends []int32
}

type appendRoom struct{ plain, sealed []byte }

var appendRooms = sync.Pool{New: func() any { return new(appendRoom) }}

type headColumns struct {
	keys                     []sessionKey
	tenants, sessions, users []string
	wrapped                  [][]byte
	partitions               []int32
}

func (c *headColumns) add(key sessionKey, chunk engine.Chunk, wrapped []byte) {
	c.keys, c.wrapped, c.partitions = append(c.keys, key), append(c.wrapped, wrapped), append(c.partitions, chunk.Rows[0].Partition)
	c.tenants, c.sessions, c.users = append(c.tenants, chunk.ID.Tenant), append(c.sessions, chunk.ID.Session), append(c.users, chunk.UserID)
}

type constraintColumns struct {
	keys          []sessionKey
	seqs, ns      []int32
	ended         []bool
	labels, texts []string
}

func (c *constraintColumns) add(key sessionKey, row *session.Row) {
	put := func(seq, n int, ended bool, label, text string) {
		c.keys, c.seqs, c.ns, c.ended = append(c.keys, key), append(c.seqs, int32(seq)), append(c.ns, int32(n)), append(c.ended, ended)
		c.labels, c.texts = append(c.labels, label), append(c.texts, storable(text))
	}
	for _, k := range row.Constraints {
		put(k.Seq, k.N, false, k.Kind, k.Text)
	}
	for _, r := range row.Retired {
		put(r.Seq, r.N, true, r.Status, "")
	}
}

// storable replaces what a text column refuses.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}
