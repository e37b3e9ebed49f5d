//go:build linux

package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"weir/internal/devstack/rig"
)

// replay moves both groups back, which Kafka allows only while they are empty. One instance is killed in the middle
// of a batch and the others stop, so some rows are stored whose records are not. The policy may change meanwhile.
func replay(newPolicy bool) func(*suite, context.Context, fault) error {
	return func(s *suite, ctx context.Context, f fault) error {
		const mostEvents, mostAuditValues = 1000, 200 // of each partition
		err := s.at(ctx, f.step, func(seat *seat) error {
			seat.kill()
			return s.stopAll(ctx)
		})
		if err != nil {
			return err
		}
		r, err := s.rewindGroup(ctx, f, names.Group, names.Topics.Events, mostEvents)
		if err != nil {
			return err
		} else if _, err := s.rewindGroup(ctx, f, auditGroup, names.Topics.Audit, mostAuditValues); err != nil {
			return err
		}
		policy := s.policies[len(s.policies)-1]
		if newPolicy {
			s.changes++
			if policy, err = s.writePolicy(); err != nil {
				return err
			}
		}
		s.locked(func() {
			r.generation = int32(len(s.topics) - 1)
			s.rewinds, s.policies = append(s.rewinds, r), append(s.policies, policy)
		})
		return s.startAll(ctx)
	}
}

func (s *suite) rewindGroup(ctx context.Context, f fault, group, topic string, most int64) (r rewind, err error) {
	var ids []string
	for _, seat := range s.seats {
		ids = append(ids, seat.name)
	}
	err = await(ctx, "a rewind of "+group, func() (err error) {
		if _, err = s.admin.LeaveGroup(ctx, kadm.LeaveGroup(group).InstanceIDs(ids...)); err != nil { // for the one that was killed
			return err
		}
		if r.to == nil { // only once, since an attempt that failed may have moved some
			if r.from, err = s.committed(ctx, group, topic); err != nil {
				return err
			}
			r.to = map[int32]int64{}
			back := 1 + f.random.Int64N(most)
			for partition, from := range r.from {
				r.to[partition] = max(from-back, 0)
			}
		}
		var offsets kadm.Offsets
		for partition, to := range r.to {
			offsets.AddOffset(topic, partition, to, -1)
		}
		return s.admin.CommitAllOffsets(ctx, group, offsets)
	})
	return r, err
}

// recreateTopic deletes the input topic under running instances and open sessions, so that offsets come again with
// other events. It is drained first, since deleting a topic loses what is unread.
func (s *suite) recreateTopic(ctx context.Context, f fault) error {
	s.feed.Lock()
	defer s.feed.Unlock()
	topic, partitions := names.Topics.Events, names.Partitions+f.random.IntN(3)
	if err := s.feed.producer.Flush(ctx); err != nil {
		return err
	} else if err := errors.Join(drain(ctx, "events", patience, s.backlog), s.readBack(ctx)); err != nil {
		return err
	} else if _, err := s.admin.DeleteTopic(ctx, topic); err != nil {
		return err
	}
	err := await(ctx, "a new "+topic, func() error {
		_, err := s.admin.CreateTopic(ctx, int32(partitions), 1, map[string]*string{"message.timestamp.type": new("LogAppendTime")}, topic)
		return err
	})
	if err != nil {
		return err
	}
	// The broker answers for the old topic until it has applied both changes.
	for old := len(s.topics); len(s.topics) == old && err == nil; {
		err = errors.Join(sleep(ctx, 100*time.Millisecond), s.connect(ctx, partitions))
	}
	return err
}

// addPartitions moves most open sessions, while their earlier events may still be unread.
func (s *suite) addPartitions(ctx context.Context, _ fault) error {
	want := s.feed.partitions + 1
	err := await(ctx, "another partition", func() error {
		updated, err := s.admin.UpdatePartitions(ctx, want, names.Topics.Events)
		if err = errors.Join(err, updated.Error()); errors.Is(err, kerr.InvalidPartitions) { // an earlier attempt added it
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	s.feed.Lock()
	defer s.feed.Unlock()
	return s.connect(ctx, want)
}

// mixPartitioners has the workers of a quarter of the sessions use CRC32 for a while, so that two instances write
// to one session at once.
func (s *suite) mixPartitioners(ctx context.Context, f fault) error {
	s.feed.diverted.Store(40 + f.random.Int64N(40) + int64(s.Events/2000))
	return await(ctx, "events with another partitioner", func() error {
		if s.feed.diverted.Load() > 0 {
			return errors.New("some are left")
		}
		return nil
	})
}

// erase runs `processor erase` on the user of a session that is going on, until it gives a verified receipt.
func (s *suite) erase(ctx context.Context, _ fault) error {
	var c *conversation
	err := await(ctx, "a session to erase", func() error {
		s.Lock()
		defer s.Unlock()
		for _, c = range slices.Backward(s.conversations) {
			if fateOf(c.n) == erasable && c.erasure == nil && c.inputs[0].Offset >= 0 {
				c.beginErasure()
				return nil
			}
		}
		return errors.New("there is none")
	})
	if err != nil {
		return err
	}
	err = await(ctx, "a receipt", func() error {
		cmd := rig.Command(ctx, s.binary, "erase", "--yes", "--user", userOf(c.n), "--tenant", idOf(c.n).Tenant)
		cmd.Env, cmd.Stderr = s.env, nil
		output, err := cmd.CombinedOutput()
		if err != nil || !bytes.Contains(output, []byte(`"verified":true`)) {
			return errors.Join(fmt.Errorf("%s", output), sleep(ctx, time.Second))
		}
		return nil
	})
	s.locked(func() { c.erasure.turn, c.erasure.pass = len(c.inputs), len(s.rewinds)+1 })
	return err
}
