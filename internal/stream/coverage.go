package stream

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
)

// keepAssigned rebalances a group in which no member has one of the topic's partitions, until stop is called. A static
// member that comes back is given its old share, so partitions that were added meanwhile would never be read.
func keepAssigned(client *kgo.Client, group, topic string, log *zap.Logger) (stop func()) {
	const interval = 10 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for admin := kadm.NewClient(client); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			// The consumer reports a broker that does not answer.
			groups, groupErr := admin.DescribeGroups(ctx, group)
			topics, topicErr := admin.ListTopics(ctx, topic)
			if g := groups[group]; groupErr == nil && topicErr == nil && g.State == "Stable" && len(g.AssignedPartitions()[topic]) < len(topics[topic].Partitions) {
				log.Info("some partitions have no reader; rebalancing", zap.String("topic", topic))
				client.ForceMetadataRefresh()
				client.ForceRebalance()
			}
		}
	}()
	return cancel
}
