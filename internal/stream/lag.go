package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

// Lag returns, for each partition of a topic, how many offsets a group has yet to commit.
func (p *Publisher) Lag(ctx context.Context, group, topic string) ([]int64, error) {
	admin := kadm.NewClient(p.client)
	committed, err := admin.FetchOffsets(ctx, group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		err = nil
	}
	starts, startErr := admin.ListStartOffsets(ctx, topic)
	ends, endErr := admin.ListEndOffsets(ctx, topic)
	if err = errors.Join(err, startErr, endErr, committed.Error(), starts.Error(), ends.Error()); err != nil {
		return nil, fmt.Errorf("find the lag on %s: %w", topic, err)
	}
	lag := make([]int64, len(ends[topic]))
	for partition := range int32(len(lag)) {
		lag[partition] = max(ends[topic][partition].Offset-max(committed[topic][partition].At, starts[topic][partition].Offset), 0)
	}
	return lag, nil
}
