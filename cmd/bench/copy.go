//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// copyCommand is the ceiling: Weir's Kafka traffic, exactly once, with no parsing, detection or store.
type copyCommand struct {
	Route route `embed:""`

	young, old map[string][]byte // histories by session; two generations bound the memory
}

func (c *copyCommand) Run(ctx context.Context) error {
	session, err := kgo.NewGroupTransactSession(kgo.SeedBrokers(c.Route.Broker), kgo.ConsumeTopics(c.Route.Events),
		kgo.ConsumerGroup(c.Route.Group), kgo.TransactionalID(c.Route.Group), kgo.TransactionTimeout(10*time.Second),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.ProducerBatchCompression(kgo.Lz4Compression()),
		kgo.ProducerLinger(10*time.Millisecond), kgo.ConcurrentTransactionsBackoff(20*time.Millisecond))
	if err != nil {
		return err
	}
	defer session.Close()
	c.young = map[string][]byte{}
	_, _, err = session.Client().ProducerID(ctx)
	for err == nil {
		err = c.transact(ctx, session)
	}
	return err
}

func (c *copyCommand) transact(ctx context.Context, session *kgo.GroupTransactSession) error {
	fetches := session.PollRecords(ctx, 10_000)
	if err := fetches.Err(); err != nil {
		return err
	}
	if err := session.Begin(); err != nil {
		return err
	}
	failed := make(chan error, 1)
	produced := func(_ *kgo.Record, err error) {
		if err != nil && len(failed) == 0 { // promises run one at a time
			failed <- err
		}
	}
	for event := range fetches.RecordsAll() {
		record, row := c.outputs(event)
		session.Produce(ctx, &kgo.Record{Topic: c.Route.Context, Key: event.Key, Value: record}, produced)
		session.Produce(ctx, &kgo.Record{Topic: c.Route.Audit, Key: event.Key, Value: row}, produced)
	}
	committed, err := session.End(ctx, kgo.TryCommit)
	switch {
	case err != nil:
		return err
	case len(failed) > 0: // End commits even when a produce failed
		return <-failed
	case !committed:
		return errors.New("the transaction was aborted")
	}
	// A produce straight after a commit waits out the broker's 20 ms back-off: without this pause p99 is 68 ms, not 15.
	if fetches.NumRecords() < 1000 {
		time.Sleep(2 * time.Millisecond)
	}
	return nil
}

// outputs returns a record and an audit row of about the sizes that Weir writes.
func (c *copyCommand) outputs(event *kgo.Record) (record, row []byte) {
	const budgetBytes, rowBytes = 32 << 10, 300 // 8,000 tokens at 4 bytes each
	cut := bytes.Index(event.Value, []byte(`"role"`))
	envelope, message := event.Value[:cut], event.Value[cut:]
	history, ok := c.young[string(event.Key)]
	if !ok {
		history = c.old[string(event.Key)]
	}
	history = append(append(append(history, ",{"...), message...), '\n')
	for len(history) > max(budgetBytes, len(message)+3) {
		history = history[bytes.IndexByte(history, '\n')+1:]
	}
	if c.young[string(event.Key)] = history; len(c.young) > 20_000 {
		c.young, c.old = map[string][]byte{}, c.young
	}
	var open, window, end []byte
	if role := string(field(message, `"role"`)); role == "user" || role == "tool" {
		open, window, end = []byte(`,"context":{"messages":[`), history[1:], []byte("]}")
	}
	record = slices.Concat(envelope, []byte(`"decision":"allow","message":{`), message, open, window, end, []byte("}"))

	row = fmt.Appendf(make([]byte, 0, rowBytes), `%s"decision":"allow","input_hash":"%016x%016x%016x%016x","partition":%d,"offset":%d,"time":%d`,
		envelope, rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), event.Partition, event.Offset, event.Timestamp.UnixMilli())
	for len(row) < rowBytes-1 {
		row = append(row, ' ')
	}
	return record, append(row, '}')
}
