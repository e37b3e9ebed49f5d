package stream

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/engine"
)

// A Span is a part of a topic: in each partition, the offsets from From up to but not including To.
type Span struct {
	Topic string
	// Number is the topic's, as positions have it.
	Number   uint64
	From, To []int64
}

// Span returns what was published from since and before until. A zero time leaves that side open.
func (a *Admin) Span(ctx context.Context, topic string, since, until time.Time) (Span, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	topics, err := a.ListTopics(ctx, topic)
	if err = errors.Join(err, topics.Error()); err != nil {
		return Span{}, fmt.Errorf("find topic %s at %v: %w", topic, a.options.Brokers, err)
	}
	flat := func(listed kadm.ListedOffsets, failure error) (offsets []int64) {
		err = errors.Join(err, failure, listed.Error())
		for partition := range int32(len(topics[topic].Partitions)) {
			offsets = append(offsets, listed[topic][partition].Offset)
		}
		return offsets
	}
	span := Span{topic, topicNumber(topics[topic].ID), flat(a.ListStartOffsets(ctx, topic)), flat(a.ListCommittedOffsets(ctx, topic))}
	if !since.IsZero() {
		span.From = flat(a.ListOffsetsAfterMilli(ctx, max(since.UnixMilli(), 0), topic))
	}
	if !until.IsZero() {
		span.Cut(flat(a.ListOffsetsAfterMilli(ctx, max(until.UnixMilli(), 0), topic)))
	}
	if err != nil {
		return Span{}, fmt.Errorf("find the offsets of %s: %w", topic, err)
	}
	return span, nil
}

// Cut ends the span no later than at these offsets, and returns how many it lost.
func (s Span) Cut(ends []int64) (lost int64) {
	for p, end := range ends {
		if end = max(end, s.From[p]); end < s.To[p] {
			lost, s.To[p] = lost+s.To[p]-end, end
		}
	}
	return lost
}

// A lane holds what is fetched of one partition and not yet handed on.
type lane struct {
	records []*kgo.Record
	bytes   int
	open    bool // more is to be fetched
}

// Read yields a span's committed records in batches, merged by timestamp and in order within each partition.
func (a *Admin) Read(ctx context.Context, span Span) iter.Seq2[[]engine.Raw, error] {
	const laneBytes, recordOverhead = 512 << 10, 200
	return func(yield func([]engine.Raw, error) bool) {
		lanes, starts := make([]lane, len(span.To)), map[int32]kgo.Offset{}
		for p := range lanes {
			if lanes[p].open = span.From[p] < span.To[p]; lanes[p].open {
				starts[int32(p)] = kgo.NoResetOffset().At(span.From[p])
			}
		}
		if len(starts) == 0 {
			return
		}
		// Without the markers, a partition that ends in one would never be seen to end.
		client, err := kgo.NewClient(a.options.with(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{span.Topic: starts}), kgo.KeepControlRecords(),
			kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchMaxPartitionBytes(laneBytes/2), kgo.FetchMaxBytes(4<<20), kgo.FetchMaxWait(50*time.Millisecond))...)
		if err != nil {
			yield(nil, err)
			return
		}
		defer client.Close()
		var batch []engine.Raw
		for size := 0; slices.ContainsFunc(lanes, func(l lane) bool { return l.open }); {
			attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
			fetches := client.PollFetches(attempt)
			if cancel(); fetches.Err() != nil {
				yield(nil, fmt.Errorf("read %s: %w", span.Topic, fetches.Err()))
				return
			}
			for r := range fetches.RecordsAll() {
				l, end := &lanes[r.Partition], span.To[r.Partition]
				if l.open = r.Offset+1 < end; r.Offset < end && !r.Attrs.IsControl() {
					l.records, l.bytes = append(l.records, r), l.bytes+len(r.Value)+recordOverhead
				}
			}
			for l := earliest(lanes); l != nil; l = earliest(lanes) {
				r := l.records[0]
				l.records[0], l.records, l.bytes = nil, l.records[1:], l.bytes-len(r.Value)-recordOverhead
				if batch, size = append(batch, rawOf(r, span.Number)), size+len(r.Value); len(batch) == pieceRecords || size > pieceBytes {
					if !yield(batch, nil) {
						return
					}
					batch, size = nil, 0
				}
			}
			for p, l := range lanes {
				if partition := (map[string][]int32{span.Topic: {int32(p)}}); l.open && l.bytes < laneBytes {
					client.ResumeFetchPartitions(partition)
				} else {
					client.PauseFetchPartitions(partition)
				}
			}
		}
		if batch != nil {
			yield(batch, nil)
		}
	}
}

// earliest returns the lane whose first record is the oldest, or nil while one that is not fetched yet may be older.
func earliest(lanes []lane) (first *lane) {
	for i := range lanes {
		switch l := &lanes[i]; {
		case len(l.records) == 0 && l.open:
			return nil
		case len(l.records) > 0 && (first == nil || l.records[0].Timestamp.Before(first.records[0].Timestamp)):
			first = l
		}
	}
	return first
}
