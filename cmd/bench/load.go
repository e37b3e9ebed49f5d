//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const openSessions = 1000

// traffic interleaves conversations, in the same order for every peer. Past the corpus's end it repeats them as new sessions.
type traffic struct {
	corpus []conversation
	random *rand.Rand
	open   [openSessions]struct {
		id   string
		rest conversation
	}
	sessions, events int
}

func newTraffic(corpus []conversation) *traffic {
	return &traffic{corpus: corpus, random: rand.New(rand.NewPCG(1, 2))}
}

// next returns an event whose ID is "number@publish time in Unix µs", which is all that the meter needs.
func (t *traffic) next() *kgo.Record {
	session := &t.open[t.random.IntN(openSessions)]
	if len(session.rest) == 0 {
		session.id, session.rest = fmt.Sprintf("s-%015d", t.sessions), t.corpus[t.sessions%len(t.corpus)]
		t.sessions++
	}
	event := appendEvent(nil, session.id, fmt.Sprintf("%d@%d", t.events, time.Now().UnixMicro()), session.rest[0])
	session.rest = session.rest[1:]
	t.events++
	return &kgo.Record{Key: []byte(session.id), Value: event}
}

// publish sends the next n events, one every interval or, when that is 0, as fast as it can.
func (t *traffic) publish(ctx context.Context, to route, n int, interval time.Duration) error {
	linger := 50 * time.Millisecond
	if interval > 0 {
		linger = 0
	}
	client, err := to.client(kgo.DefaultProduceTopic(to.Events), kgo.ProducerLinger(linger), kgo.RecordDeliveryTimeout(time.Minute),
		kgo.ProducerBatchCompression(kgo.Lz4Compression()), kgo.ProducerBatchMaxBytes(128<<10))
	if err != nil {
		return err
	}
	defer client.Close()
	produced := kgo.AbortingFirstErrPromise(client)
	for i, start := 0, time.Now(); i < n && ctx.Err() == nil; i++ {
		if interval > 0 {
			time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		}
		client.Produce(ctx, t.next(), produced.Promise())
	}
	if err := client.Flush(ctx); err != nil {
		return err
	}
	return produced.Err()
}
