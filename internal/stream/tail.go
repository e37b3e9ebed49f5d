package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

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
