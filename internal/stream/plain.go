package stream

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
)

// A Publisher writes records outside any transaction. It is safe for concurrent use.
type Publisher struct {
	client  *kgo.Client
	failure atomic.Pointer[error]
}

// NewPublisher returns a publisher that partitions by key as Java clients do.
func NewPublisher(o Options, limits Limits) (*Publisher, error) {
	client, err := kgo.NewClient(o.with(limits.option(), kgo.RecordDeliveryTimeout(time.Minute), kgo.MaxBufferedBytes(64<<20))...)
	return &Publisher{client: client}, err
}

// Close drops whatever is not flushed.
func (p *Publisher) Close() { p.client.Close() }

// Ping reports whether a broker answers.
func (p *Publisher) Ping(ctx context.Context) error { return p.client.Ping(ctx) }

// Queue starts to publish a record. It returns the first failure of any so far, so that callers stop there.
func (p *Publisher) Queue(ctx context.Context, topic string, key, value []byte) error {
	p.client.Produce(ctx, &kgo.Record{Topic: topic, Key: key, Value: value}, func(_ *kgo.Record, err error) {
		if err != nil {
			p.failure.CompareAndSwap(nil, new(fmt.Errorf("publish to %s: %w", topic, err)))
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
func (p *Publisher) Publish(ctx context.Context, topic string, key, value []byte) error {
	done := make(chan error, 1)
	go func() {
		done <- p.client.ProduceSync(ctx, &kgo.Record{Topic: topic, Key: key, Value: value}).FirstErr()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // an idempotent produce that is on its way cannot be called back
		return ctx.Err()
	}
}

// A Tail reads committed records.
type Tail struct{ client *kgo.Client }

// NewTail starts at the oldest record, or else misses none that is committed after it returns.
func NewTail(ctx context.Context, o Options, fromStart bool) (*Tail, error) {
	client, err := kgo.NewClient(o.with(kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()))...)
	if err != nil {
		return nil, err
	}
	if fromStart {
		client.AddConsumeTopics(o.Topics.Context)
		return &Tail{client}, nil
	}
	ends, err := kadm.NewClient(client).ListCommittedOffsets(ctx, o.Topics.Context)
	if err = errors.Join(err, ends.Error()); err != nil {
		client.Close()
		return nil, fmt.Errorf("find the end of %s: %w", o.Topics.Context, err)
	}
	client.AddConsumePartitions(ends.KOffsets())
	return &Tail{client}, nil
}

// Close stops reading.
func (t *Tail) Close() { t.client.Close() }

// Next waits for some records.
func (t *Tail) Next(ctx context.Context) ([][]byte, error) { return values(t.client.PollFetches(ctx)) }

func values(fetches kgo.Fetches) (values [][]byte, err error) {
	for r := range fetches.RecordsAll() {
		values = append(values, r.Value)
	}
	return values, fetches.Err()
}

// FollowAudit gives the audit topic's values to load, in a group of its own, and commits their offsets only once
// it has succeeded. So load sees every value at least once, and an outage of its store holds up nothing else.
func FollowAudit(ctx context.Context, o Options, instanceID string, load func(context.Context, [][]byte) error, log *zap.Logger) {
	// ClickHouse wants few, large inserts.
	const pace = time.Second
	group, start := o.Group+"-audit", kgo.NewOffset().AtStart()
	follow := func(backoff *Backoff) error {
		client, err := kgo.NewClient(o.with(
			kgo.ConsumeTopics(o.Topics.Audit), kgo.ConsumerGroup(group), kgo.InstanceID(instanceID), kgo.DisableAutoCommit(),
			kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(start), kgo.FetchMaxBytes(2<<20),
			kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.RebalanceTimeout(sessionTimeout),
			kgo.FetchMinBytes(1<<20), kgo.FetchMaxWait(pace),
		)...)
		if err != nil {
			return err
		}
		defer client.Close()
		for batch, loaded := [][]byte(nil), false; ; loaded = true {
			if loaded { // the first load has no values, and lets the loader create its tables
				if batch, err = values(client.PollFetches(ctx)); err != nil {
					return err
				}
			}
			// What was fetched is loaded even when ctx ends meanwhile, but is not retried then.
			for {
				attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout)
				if err = load(attempt, batch); err == nil {
					if err := client.CommitUncommittedOffsets(attempt); err != nil {
						log.Info("audit rows may be loaded again", zap.Error(err))
					}
				}
				if cancel(); err == nil {
					break
				}
				log.Warn("audit rows are delayed", zap.Error(err))
				if backoff.Wait(ctx); ctx.Err() != nil {
					return err
				}
			}
			backoff.Reset()
		}
	}
	for backoff := new(Backoff); ctx.Err() == nil; backoff.Wait(ctx) {
		if err := follow(backoff); ctx.Err() == nil {
			log.Warn("audit rows are delayed", zap.Error(err))
		}
	}
	if !errors.Is(context.Cause(ctx), ErrFenced) { // the ID is another process's now
		leave(o, group, instanceID, log)
	}
}
