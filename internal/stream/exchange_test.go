package stream

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestExchangeReadsOnlyAwaitedPartitionsFollowsAddedOnesAndStopsWhenIdle(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	o := Defaults()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, o.Topics.Events, o.Topics.Context))
	must(err)
	defer cluster.Close()
	o.Brokers = cluster.ListenAddrs()
	publisher, err := NewPublisher(o, nil)
	must(err)
	defer publisher.Close()
	// It stands for a processor that never hears of added partitions.
	echo, err := kgo.NewClient(kgo.SeedBrokers(o.Brokers...), kgo.ConsumeTopics(o.Topics.Events), kgo.MetadataMaxAge(time.Hour), kgo.ProducerLinger(0))
	must(err)
	defer echo.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() {
		for ctx.Err() == nil {
			for r := range echo.PollFetches(ctx).RecordsAll() {
				if string(r.Value) != "ignored" {
					echo.Produce(ctx, &kgo.Record{Topic: o.Topics.Context, Key: r.Key, Value: r.Value, Headers: r.Headers}, nil)
				}
			}
		}
	}()
	x := NewExchange(ctx, o, publisher)
	ask := func(key string) {
		t.Helper()
		record, err := x.Ask(ctx, Message{Topic: o.Topics.Events, Partition: ByKey, Key: []byte(key), Value: []byte("for " + key)})
		if must(err); string(record) != "for "+key {
			t.Fatalf("%s got %q", key, record)
		}
	}
	size := func() (readers, counts int) {
		x.mu.Lock()
		defer x.mu.Unlock()
		return len(x.readers), len(x.counts)
	}
	_, _, err = x.partitionCounts(ctx)
	must(err)
	x.mu.Lock()
	x.counts[4] = time.Now().Add(-time.Hour) // it has been idle since
	x.mu.Unlock()
	ask("s")
	ask("s")
	if readers, _ := size(); readers != 1 {
		t.Errorf("one session has %d readers", readers)
	}

	_, err = kadm.NewClient(publisher.client).UpdatePartitions(ctx, 7, o.Topics.Context)
	must(err)
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for counts := 1; counts == 1; <-tick.C {
		ask("s")
		_, counts = size()
	}
	for range 2 {
		for n := range 10 {
			ask(fmt.Sprint("s-", n))
		}
		x = NewExchange(ctx, o, publisher) // an instance that never saw the old count
	}
	ask("s")

	brief, cancelBrief := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancelBrief()
	if _, err := x.Ask(brief, Message{Topic: o.Topics.Events, Partition: ByKey, Key: []byte("s"), Value: []byte("ignored")}); !errors.Is(err, ErrUnanswered) {
		t.Errorf("an event with no record gave %v", err)
	}
	for readers := 1; readers > 0; <-tick.C {
		must(ctx.Err())
		readers, _ = size()
	}
	ask("s")
}
