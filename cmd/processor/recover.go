package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kadm"

	"weir/internal/engine"
	"weir/internal/replay"
	"weir/internal/store"
	"weir/internal/stream"
)

type recoverCommand struct {
	Since       moment `help:"Read the topics only from this time, which must be before anything that the backups lack (default: their start)." placeholder:"TIME"`
	OtherPolicy bool   `help:"Go on although this policy is not the one that decided the latest events."`
}

// A recovery brings restored databases up to what Kafka's readers have seen. It publishes nothing, and each step can
// be repeated.
type recovery struct {
	servers
	*recoverCommand
	admin *stream.Admin
	// These are counts for its receipt.
	erasures, offsets, rebuilt, verified, revoked int
}

func (r *recoverCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	return c.withServers(ctx, func(s servers) (err error) {
		work := &recovery{servers: s, recoverCommand: r}
		if work.admin, err = stream.NewAdmin(s.Kafka.Options); err != nil {
			return err
		}
		defer work.admin.Close()
		s.db.Retention = s.Retention
		// Tombstones come first, so that no later step brings anyone back.
		for _, step := range []struct {
			name string
			run  func(context.Context) error
		}{
			{"checking that no instance runs", work.checkStopped}, {"erasing again", work.eraseAgain}, {"loading audit rows", work.loadAudit},
			{"checking the offsets", work.restoreOffsets}, {"rebuilding sessions", work.rebuild}, {"scrubbing the audit trail", work.scrubErased},
		} {
			fmt.Fprintln(os.Stderr, step.name)
			if err := step.run(ctx); err != nil {
				return err
			}
		}
		out := newPrinter()
		return errors.Join(out.row([]string{"erasures_repeated", "offsets_restored", "events_rebuilt", "records_verified", "sessions_revoked"},
			[]any{work.erasures, work.offsets, work.rebuilt, work.verified, work.revoked}), out.Close())
	})
}

func (r *recovery) checkStopped(ctx context.Context) error {
	group, err := r.admin.Group(ctx, r.Kafka.Group)
	if err == nil && len(group.Members) > 0 {
		err = fmt.Errorf("group %s has %d members: stop every instance first; one that was killed leaves after 10 seconds", r.Kafka.Group, len(group.Members))
	}
	return err
}

// read yields a topic from a little before since, as clocks differ.
func (r *recovery) read(ctx context.Context, topic string) replay.Batches {
	since := r.Since.at
	if !since.IsZero() {
		since = since.Add(-10 * time.Minute)
	}
	span, err := r.admin.Span(ctx, topic, since, time.Time{})
	if err != nil {
		return func(yield func([]engine.Raw, error) bool) { yield(nil, err) }
	}
	return r.admin.Read(ctx, span)
}

func (r *recovery) eraseAgain(ctx context.Context) error {
	key := journalKey(r.db)
	for raws, err := range r.read(ctx, r.Kafka.Topics.Audit) {
		if err != nil {
			return err
		}
		for _, raw := range raws {
			if raw.Key == nil || !slices.Equal(raw.Value, noAuditRows) {
				continue
			}
			var e erasure
			if note, err := key.Open(raw.Key, nil); err != nil || json.Unmarshal(note, &e) != nil {
				return fmt.Errorf("an erasure of %s was noted under another database's key: restore a backup of that database, or if it is another installation's, give a later --since",
					raw.Published.UTC().Format(time.RFC3339))
			}
			bans, _, err := r.db.Bans(ctx, func() []engine.Subject { return []engine.Subject{e.Subject} })
			// Doing a user's twice would also take the sessions that they have had since.
			if err == nil && !e.doneBy(bans) {
				r.erasures++
				err = r.db.EraseAgain(ctx, e.Subject, e.Ban)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recovery) loadAudit(ctx context.Context) error {
	if err := r.trail.Migrate(ctx); err != nil {
		return err
	}
	for raws, err := range r.read(ctx, r.Kafka.Topics.Audit) {
		if err != nil {
			return err
		}
		values := make([][]byte, len(raws))
		for i, raw := range raws {
			values[i] = raw.Value
		}
		if unreadable, err := r.trail.Load(ctx, values, r.db.WithBans); err != nil {
			return err
		} else if unreadable > 0 {
			fmt.Fprintf(os.Stderr, "skipped %d values that are not this release's audit rows\n", unreadable)
		}
	}
	return nil
}

// restoreOffsets gives the group those that it has lost. An audit row commits with its input's offset, so the trail has them.
func (r *recovery) restoreOffsets(ctx context.Context) error {
	span, err := r.admin.Span(ctx, r.Kafka.Topics.Events, time.Time{}, time.Time{})
	if err != nil {
		return err
	}
	committed, err := r.admin.Committed(ctx, r.Kafka.Group, span)
	if err != nil || !slices.Contains(committed, -1) {
		return err
	}
	var lost kadm.Offsets
	query := fmt.Sprintf(`SELECT partition, max(offset) FROM audit_event_rows WHERE topic_id = %d GROUP BY partition`, span.Number)
	err = r.trail.Query(ctx, query, func(_ []string, values []any) error {
		if partition := values[0].(int32); int(partition) < len(committed) && committed[partition] < 0 {
			lost.AddOffset(span.Topic, partition, values[1].(int64)+1, -1)
			r.offsets++
		}
		return nil
	})
	if err != nil || lost == nil {
		return err
	}
	return r.admin.CommitAllOffsets(ctx, r.Kafka.Group, lost)
}

func (r *recovery) rebuild(ctx context.Context) error {
	topic, _, err := decided(ctx, r.Config, r.db, r.admin, r.Since.at, time.Time{}, candidateFile{r.Source.Path, r.Source.Texts})
	if err != nil {
		return err
	}
	before, err := topic.Verify(ctx, r.read(ctx, r.Kafka.Topics.Context), nil)
	if err == nil && before.Behind && !r.OtherPolicy {
		err = r.checkPolicy(ctx, topic)
	}
	if err != nil {
		return err
	}
	var last replay.Seqs
	if r.rebuilt, last, err = topic.Rebuild(ctx, before); err != nil {
		return err
	}
	doomed, err := r.db.Doomed(ctx)
	for i := 0; err == nil && i < len(doomed); i++ {
		_, err = r.db.Erase(ctx, doomed[i], 0, nil)
	}
	if err != nil {
		return err
	}
	after, err := topic.Verify(ctx, r.read(ctx, r.Kafka.Topics.Context), last)
	if err != nil {
		return err
	}
	r.verified, r.revoked = after.Verified, len(after.Mismatches)
	for _, m := range slices.SortedFunc(maps.Values(after.Mismatches), func(a, b replay.Mismatch) int { return cmp.Compare(a.Session, b.Session) }) {
		if err := topic.Revoke(ctx, m); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "revoked session %q of tenant %q: from seq %d on, it is not what its readers saw\n", m.Session, m.Tenant, m.Seq)
	}
	return nil
}

// checkPolicy catches a config that is forgotten or wrong, before it revokes sessions or takes events that were refused.
func (r *recovery) checkPolicy(ctx context.Context, topic *replay.Topic) error {
	policy, latest := topic.Engine.Pipeline, ""
	query := fmt.Sprintf(`SELECT toString(argMax(policy_version, screened)) FROM audit_event_rows WHERE topic_id = %d`, topic.Number)
	err := r.trail.Query(ctx, query, func(_ []string, values []any) error {
		latest = values[0].(string)
		return nil
	})
	if err == nil && latest != "" && latest != policy.Version && latest != cmp.Or(policy.Candidate, policy).Version {
		err = fmt.Errorf("the latest event was decided under policy %s, and this is %s: give the config that was in force, or --other-policy to revoke the sessions that come out otherwise", latest, policy.Version)
	}
	return err
}

// scrubErased unlinks the rows that a restored ClickHouse still has of anyone erased. Tombstones hold no names, so it
// asks about every name in the trail.
func (r *recovery) scrubErased(ctx context.Context) error {
	const page = 10_000
	var subjects []engine.Subject
	var duties []store.Duty
	sift := func() error {
		bans, _, err := r.db.Bans(ctx, func() []engine.Subject { return subjects })
		for s := range bans {
			duties = append(duties, store.Duty{Kind: store.ScrubDuty + s.Kind, Tenant: s.Tenant, Name: s.Name})
		}
		subjects = subjects[:0]
		return err
	}
	for kind, column := range map[string]string{engine.OfSession: "session_id", engine.OfUser: "user_id"} {
		query := fmt.Sprintf(`SELECT toString(tenant), %[1]s FROM audit_event_rows GROUP BY ALL UNION ALL SELECT toString(tenant), %[1]s FROM audit_restore_rows GROUP BY ALL`, column)
		err := r.trail.Query(ctx, query, func(_ []string, values []any) error {
			if subjects = append(subjects, engine.Subject{Kind: kind, Tenant: values[0].(string), Name: values[1].(string)}); len(subjects) < page {
				return nil
			}
			return sift()
		})
		if err = cmp.Or(err, sift()); err != nil {
			return err
		}
	}
	// The erasures that were repeated have left duties too.
	for more := true; more; more = len(duties) > 0 {
		err := scrub(ctx, r.db, r.trail, duties)
		if err == nil {
			duties, err = r.db.Claim(ctx, true, time.Minute)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
