package main

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/store"
	"weir/internal/stream"
)

// An erasure is noted in the audit topic, since a restored database has lost its tombstone. The note is the key of a
// record whose value is a list of no audit rows, so the loaders pass over it.
type erasure struct {
	engine.Subject
	engine.Ban
}

var noAuditRows = []byte{1}

// journalKey seals the notes, so that they name nobody and cannot be forged.
func journalKey(db *store.Store) keys.Key {
	return keys.NewKey([]byte(db.Hasher.Hash("", "journal", "1") + db.Hasher.Hash("", "journal", "2")))
}

// journalErasure must come before the erasure, which leaves nothing to try again from. topic and ends are the input topic's.
func journalErasure(ctx context.Context, db *store.Store, publisher *stream.Publisher, auditTopic string, subject engine.Subject, topic uint64, ends []int64) error {
	note, err := json.Marshal(erasure{subject, engine.Ban{At: time.Now(), Topic: topic, Ends: ends}})
	if err == nil {
		err = publisher.Publish(ctx, stream.Message{Topic: auditTopic, Partition: stream.ByKey, Key: journalKey(db).Seal(nil, note, nil), Value: noAuditRows})
	}
	if err != nil {
		return fmt.Errorf("note the erasure in %s: %w", auditTopic, err)
	}
	return nil
}

// doneBy reports whether a stored tombstone is this erasure's or a later one's.
func (e erasure) doneBy(bans engine.Bans) bool {
	ban, banned := bans[e.Subject]
	if !banned || e.Kind == engine.OfSession {
		return banned
	} else if ban.Topic != e.Topic {
		return !ban.At.Before(e.At)
	}
	for partition, end := range e.Ends {
		if partition >= len(ban.Ends) || ban.Ends[partition] < end {
			return false
		}
	}
	return true
}
