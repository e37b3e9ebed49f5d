package stream

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
)

func TestAnAuditBacklogIsLoadedWholeInLargeBoundedBatches(t *testing.T) {
	const values, valueBytes = 300, 96 << 10
	o := Defaults()
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, o.Topics.Audit))
	if err != nil {
		t.Fatal(err)
	}
	defer broker.Close()
	o.Brokers = broker.ListenAddrs()
	producer, err := kgo.NewClient(kgo.SeedBrokers(o.Brokers...), kgo.DefaultProduceTopic(o.Topics.Audit))
	if err != nil {
		t.Fatal(err)
	}
	defer producer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for i := range uint32(values) {
		value := make([]byte, valueBytes)
		_, _ = rand.Read(value)
		binary.BigEndian.PutUint32(value, i)
		if err := producer.ProduceSync(ctx, &kgo.Record{Value: value}).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	next, largest := uint32(0), 0
	FollowAudit(ctx, o, "a", func(_ context.Context, batch [][]byte, _ time.Time) error {
		if ctx.Err() != nil {
			t.Error("the end of the backlog waited for more to come")
		}
		for _, value := range batch {
			if got := binary.BigEndian.Uint32(value); got != next {
				t.Errorf("value %d came in the place of %d", got, next)
			}
			next++
		}
		if largest = max(largest, len(batch)*valueBytes); next >= values {
			cancel()
		}
		return nil
	}, zap.NewNop())
	if next != values || largest < 2*auditFetch || largest > auditBatch+2*auditFetch {
		t.Errorf("%d of %d values were loaded, and the largest batch had %d bytes", next, values, largest)
	}
}
