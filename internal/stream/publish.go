package stream

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// ByKey is the partition of a message that goes where Java clients would put its key.
const ByKey = -1

// A Message is a record to publish.
type Message struct {
	Topic      string
	Partition  int32
	Key, Value []byte
	// These become headers.
	Token, Fingerprint, Signature string
	// These headers come back on the event's record.
	TraceParent, TraceState, RequestID string
}

func partitioner(topic string) func(*kgo.Record, int) int {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	return func(r *kgo.Record, partitions int) int {
		if r.Partition == ByKey {
			return byKey.Partition(r, partitions)
		}
		return int(r.Partition) % partitions
	}
}

// A Publisher writes records outside any transaction. It is safe for concurrent use.
type Publisher struct {
	client  *kgo.Client
	failure atomic.Pointer[error]
}

// NewPublisher returns a publisher for the three topics.
func NewPublisher(o Options, limits Limits) (*Publisher, error) {
	client, err := kgo.NewClient(o.with(limits.option(), kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(partitioner)),
		kgo.RecordDeliveryTimeout(time.Minute), kgo.MaxBufferedBytes(64<<20))...)
	return &Publisher{client: client}, err
}

// Close drops whatever is not flushed.
func (p *Publisher) Close() { p.client.Close() }

// Ping reports whether a broker answers.
func (p *Publisher) Ping(ctx context.Context) error { return p.client.Ping(ctx) }

// Queue starts to publish a record. It returns the first failure of any so far, so that callers stop there.
func (p *Publisher) Queue(ctx context.Context, m Message) error {
	p.client.Produce(ctx, m.record(), func(r *kgo.Record, err error) {
		if err != nil {
			p.failure.CompareAndSwap(nil, new(fmt.Errorf("publish to %s: %w", r.Topic, err)))
		}
	})
	return p.failed()
}

func (p *Publisher) failed() error {
	if failure := p.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Flush waits until everything queued is acknowledged.
func (p *Publisher) Flush(ctx context.Context) error {
	return errors.Join(p.client.Flush(ctx), p.failed())
}

// Publish writes one record and waits for the broker, but no longer than ctx.
func (p *Publisher) Publish(ctx context.Context, m Message) error {
	done := make(chan error, 1)
	go func() {
		done <- p.client.ProduceSync(ctx, m.record()).FirstErr()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // an idempotent produce that is on its way cannot be called back
		return ctx.Err()
	}
}

// Ends returns a topic's number, as positions have it, and the end offset of each partition.
func (p *Publisher) Ends(ctx context.Context, topic string) (number uint64, ends []int64, err error) {
	admin := kadm.NewClient(p.client)
	topics, err := admin.ListTopics(ctx, topic)
	offsets, listErr := admin.ListEndOffsets(ctx, topic)
	if err = errors.Join(err, listErr, topics.Error(), offsets.Error()); err != nil {
		return 0, nil, fmt.Errorf("find the end of %s: %w", topic, err)
	}
	for partition := range int32(len(offsets[topic])) {
		ends = append(ends, offsets[topic][partition].Offset)
	}
	return topicNumber(topics[topic].ID), ends, nil
}

// Settings returns a topic's config.
func (p *Publisher) Settings(ctx context.Context, topic string) (map[string]string, error) {
	described, err := kadm.NewClient(p.client).DescribeTopicConfigs(ctx, topic)
	settings := map[string]string{}
	for _, resource := range described {
		for _, config := range resource.Configs {
			settings[config.Key] = config.MaybeValue()
		}
		err = errors.Join(err, resource.Err)
	}
	return settings, err
}

// Lifetime returns about the longest that a topic keeps a record. Kafka deletes whole segments, once their newest
// record is past the retention.
func (p *Publisher) Lifetime(ctx context.Context, topic string) (time.Duration, error) {
	const defaultSegment, longest = 7 * 24 * time.Hour, 100 * 365 * 24 * time.Hour
	settings, err := p.Settings(ctx, topic)
	if err != nil {
		return 0, err
	}
	retention, err := strconv.ParseInt(settings["retention.ms"], 10, 64)
	if err != nil || retention < 0 || retention > longest.Milliseconds() || settings["cleanup.policy"] == "compact" {
		return 0, errors.New("the topic has no time limit")
	}
	segment, err := strconv.ParseInt(settings["segment.ms"], 10, 64)
	if err != nil {
		segment = defaultSegment.Milliseconds()
	}
	return time.Duration(retention+min(segment, longest.Milliseconds())) * time.Millisecond, nil
}
