//go:build linux

package faults

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/session"
)

// A feed publishes the traffic. Its lock holds publishing up.
type feed struct {
	sync.Mutex
	traffic    *traffic
	producer   *kgo.Client
	partitions int
	// diverted counts down the events that workers still have to publish with another partitioner.
	diverted atomic.Int64
}

// connect points the feed at the input topic as it is now. The caller holds the feed's lock.
func (s *suite) connect(ctx context.Context, partitions int) (err error) {
	if s.feed.producer != nil {
		if err := s.feed.producer.Flush(ctx); err != nil {
			return err
		}
		s.feed.producer.Close()
	}
	if s.feed.producer, err = s.newClient(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1)); err != nil {
		return err
	}
	return await(ctx, "the input topic", func() error {
		metadata, err := s.admin.Metadata(ctx, names.Topics.Events)
		topic := metadata.Topics[names.Topics.Events]
		if err != nil || len(topic.Partitions) != partitions {
			return errors.Join(err, fmt.Errorf("it has %d partitions", len(topic.Partitions)))
		}
		s.feed.partitions = partitions
		s.locked(func() {
			if number := binary.BigEndian.Uint64(topic.ID[8:]); len(s.topics) == 0 || s.topics[len(s.topics)-1] != number {
				s.topics = append(s.topics, number)
			}
		})
		return nil
	})
}

// publishAll spreads the events over the time that the faults have left, and goes past their number rather than
// leave a fault with nothing to hit.
func (s *suite) publishAll(ctx context.Context) error {
	const tick, leastRate = 50 * time.Millisecond, 200
	for sent, due := 0, 0.0; ; {
		began, left := time.Now(), s.timeLeft()
		if left == 0 {
			due = float64(s.Events)
		}
		for ; sent < int(due); sent++ {
			if err := s.publishOne(ctx); err != nil {
				return err
			}
		}
		if left == 0 {
			return s.feed.producer.Flush(ctx)
		} else if err := sleep(ctx, tick); err != nil {
			return err
		}
		due += max(float64(s.Events-sent)/left.Seconds(), leastRate) * min(time.Since(began), time.Second).Seconds()
	}
}

var murmur2 = kgo.StickyKeyPartitioner(nil).ForTopic("")

func (s *suite) publishOne(ctx context.Context) error {
	f := &s.feed
	f.Lock()
	defer f.Unlock()
	n, e := f.traffic.next()
	r := &kgo.Record{Topic: names.Topics.Events, Key: []byte(idOf(n).Session), Value: e.value}
	switch {
	case fateOf(n) != kept: // never split, since no rows would be left to tell the checker its order
		r.Partition = int32(murmur2.Partition(r, names.Partitions))
	case e.byWorker && n%4 == 0 && f.diverted.Load() > 0: // as librdkafka does by default
		f.diverted.Add(-1)
		r.Partition = int32(crc32.ChecksumIEEE(r.Key) % uint32(f.partitions))
	default:
		r.Partition = int32(murmur2.Partition(r, f.partitions))
	}
	if e.erases { // it covers only what its user has published by then
		if err := f.producer.Flush(ctx); err != nil {
			return err
		}
	}
	in := s.publish(n, e, r.Partition)
	f.producer.Produce(ctx, r, func(r *kgo.Record, err error) {
		if err != nil {
			s.abort(fmt.Errorf("publish an event: %w", err))
		}
		s.locked(func() { in.Offset = r.Offset })
	})
	return ctx.Err()
}

// readBack takes the broker's timestamps from the input topic, and makes sure that it holds exactly the events that
// were acknowledged. Publishing must be flushed and held up.
func (s *suite) readBack(ctx context.Context) error {
	client, err := s.newClient(kgo.ConsumeTopics(names.Topics.Events))
	if err != nil {
		return err
	}
	defer client.Close()
	topic, unread := s.topics[len(s.topics)-1], s.byPosition()
	for position := range unread {
		if position.Topic != topic {
			delete(unread, position)
		}
	}
	for len(unread) > 0 {
		attempt, cancel := context.WithTimeout(ctx, time.Minute)
		fetches := client.PollFetches(attempt)
		if cancel(); fetches.Err() != nil {
			return fmt.Errorf("read back %d acknowledged events: %w", len(unread), fetches.Err())
		}
		for r := range fetches.RecordsAll() {
			position := session.Position{Topic: topic, Partition: r.Partition, Offset: r.Offset}
			at, known := unread[position]
			if !known || !bytes.Equal(r.Key, []byte(idOf(at.n).Session)) {
				return fmt.Errorf("the input topic has an event at %d/%d that the suite did not put there", r.Partition, r.Offset)
			}
			at.published = r.Timestamp.UnixMilli()
			delete(unread, position)
		}
	}
	return nil
}

// unread counts the offsets of a topic's partitions that a group has not committed, up to some ends.
func (s *suite) unread(ctx context.Context, group, topic string, ends map[int32]int64) (lag int64, err error) {
	committed, err := s.committed(ctx, group, topic)
	for partition, end := range ends {
		lag += max(end-committed[partition], 0)
	}
	return lag, err
}

func (s *suite) committed(ctx context.Context, group, topic string) (map[int32]int64, error) {
	fetched, err := s.admin.FetchOffsets(kadm.RequireStable(ctx), group)
	offsets := map[int32]int64{}
	for partition, offset := range fetched[topic] {
		offsets[partition] = max(offset.At, 0)
	}
	return offsets, errors.Join(err, fetched.Error())
}

func (s *suite) ends(ctx context.Context, topic string) (map[int32]int64, error) {
	listed, err := s.admin.ListEndOffsets(ctx, topic)
	ends := map[int32]int64{}
	for partition, end := range listed[topic] {
		ends[partition] = end.Offset
	}
	return ends, errors.Join(err, listed.Error())
}

// backlog counts the events that are not committed.
func (s *suite) backlog(ctx context.Context) (int64, error) {
	ends, err := s.ends(ctx, names.Topics.Events)
	if err != nil {
		return 0, err
	}
	return s.unread(ctx, names.Group, names.Topics.Events, ends)
}
