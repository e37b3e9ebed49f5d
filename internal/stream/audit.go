package stream

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
)

// ClickHouse wants few, large inserts: each costs it milliseconds, and so do the merges that follow.
const (
	auditPace  = 2 * time.Second // how long a fetch waits to fill
	auditFetch = 1 << 20
	auditBatch = 6 << 20 // about 35,000 rows
	auditDelay = 3 * time.Second
)

// gather returns one fetch at low traffic. While large fetches follow each other closely, it adds them up.
func gather(ctx context.Context, client *kgo.Client) (batch [][]byte, oldest time.Time, err error) {
	fetches := client.PollFetches(ctx)
	first, size := time.Now(), 0
	for oldest = first; ; {
		// A wait that merely ended loses nothing, but any other error leaves the batch to be fetched again.
		if err := fetches.Err(); err != nil && (size == 0 || !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil) {
			return nil, oldest, err
		}
		before := size
		for record := range fetches.RecordsAll() {
			if batch, size = append(batch, record.Value), size+len(record.Value); record.Timestamp.Before(oldest) {
				oldest = record.Timestamp
			}
		}
		if size-before < auditFetch/4 || size >= auditBatch || time.Since(first) >= auditDelay {
			return batch, oldest, nil
		}
		soon, cancel := context.WithTimeout(ctx, auditPace)
		fetches = client.PollFetches(soon)
		cancel()
	}
}

// FollowAudit gives the audit topic's values to load, in a group of its own, and commits their offsets only once
// it has succeeded. So load sees every value at least once, and an outage of its store holds up nothing else.
func FollowAudit(ctx context.Context, o Options, instanceID string, load func(ctx context.Context, values [][]byte, oldest time.Time) error, log *zap.Logger) {
	group, start := o.Group+"-audit", kgo.NewOffset().AtStart()
	follow := func(backoff *Backoff) error {
		client, err := kgo.NewClient(o.with(
			kgo.ConsumeTopics(o.Topics.Audit), kgo.ConsumerGroup(group), kgo.InstanceID(instanceID), kgo.DisableAutoCommit(),
			kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(start), kgo.FetchMaxBytes(auditFetch),
			kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.RebalanceTimeout(sessionTimeout),
			kgo.FetchMinBytes(auditFetch), kgo.FetchMaxWait(auditPace),
		)...)
		if err != nil {
			return err
		}
		defer client.Close()
		defer keepAssigned(client, group, o.Topics.Audit, log)()
		oldest := time.Now()
		for batch, loaded := [][]byte(nil), false; ; loaded = true {
			if loaded { // the first load has no values, and lets the loader create its tables
				if batch, oldest, err = gather(ctx, client); err != nil {
					return err
				}
			}
			// What was fetched is loaded even when ctx ends meanwhile, but is not retried then.
			for {
				attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout)
				if err = load(attempt, batch, oldest); err == nil {
					reached("audited")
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
			batch = nil // or it would be held while the next is gathered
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
