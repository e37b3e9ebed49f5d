package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// readerIdle is how long a partition is read after its last waiter has gone.
	readerIdle = 5 * time.Second
	// countAge is how old a count of partitions may be.
	countAge = 2 * time.Second
	// countSpread is how long a new count takes to reach every processor, with room to spare: each asks every 30 s.
	countSpread = 45 * time.Second
)

// ErrUnanswered reports an event that may have been published, and whose record did not come in time.
var ErrUnanswered = errors.New("no processor has answered yet; the event may still be processed")

// An Exchange publishes events and waits for their records, whichever instance writes them. It reads only the
// partitions that someone waits on. It is safe for concurrent use, and what it starts stops when idle.
type Exchange struct {
	options   Options
	publisher *Publisher

	mu      sync.Mutex
	readers map[int32]*reader
	counts  map[int]time.Time // when each number of partitions was first seen
}

// A reader follows one partition for all who wait on it. Each has its own client, since a partition that is added
// to a shared one is not fetched until the long poll for the others has ended.
type reader struct {
	placed  chan struct{} // closed once it has its first offset, or err
	err     error
	waiters map[string]chan<- []byte // by request ID
	idle    *time.Timer
}

// NewExchange returns one that reads nothing yet.
func NewExchange(ctx context.Context, o Options, publisher *Publisher) *Exchange {
	x := &Exchange{options: o, publisher: publisher, readers: map[int32]*reader{}, counts: map[int]time.Time{}}
	go func() { _, _, _ = x.partitionCounts(ctx) }() // starts the count's clock; after a failure, the first Ask does
	return x
}

// Ask publishes an event, whose key must be its session's ID if it has one, and returns its record.
func (x *Exchange) Ask(ctx context.Context, m Message) ([]byte, error) {
	partitions, err := x.partitionsOf(ctx, m.Key)
	if err != nil {
		return nil, fmt.Errorf("find the partitions of %s: %w", x.options.Topics.Context, err)
	}
	m.RequestID = rand.Text()
	answer, readers := make(chan []byte, 1), make([]*reader, len(partitions))
	for i, partition := range partitions {
		readers[i] = x.join(partition, m.RequestID, answer)
		defer x.leave(readers[i], m.RequestID)
	}
	// A reader takes its place before the event is published, or it could start after the record.
	for _, r := range readers {
		select {
		case <-r.placed:
			err = r.err
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return nil, fmt.Errorf("find the end of %s: %w", x.options.Topics.Context, err)
		}
	}
	if err := x.publisher.Publish(ctx, m); err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("publish to %s: %w", m.Topic, err)
	}
	select {
	case record := <-answer:
		return record, nil
	case <-ctx.Done():
		return nil, ErrUnanswered
	}
}

// partitionCounts returns the range of partition counts that a processor may be using. One may still have any count
// since the last that is old enough to have reached them all.
func (x *Exchange) partitionCounts(ctx context.Context) (least, most int, err error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &x.options.Topics.Context}}
	metadata, err := x.publisher.client.RequestCachedMetadata(ctx, request, countAge)
	if err != nil {
		return 0, 0, err
	} else if len(metadata.Topics) != 1 || len(metadata.Topics[0].Partitions) == 0 {
		return 0, 0, kerr.UnknownTopicOrPartition
	}
	least, most = 1, len(metadata.Topics[0].Partitions)
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.counts[most].IsZero() {
		x.counts[most] = time.Now()
	}
	for n, seen := range x.counts {
		if n > most { // the topic was recreated
			delete(x.counts, n)
		} else if time.Since(seen) > countSpread {
			least = max(least, n)
		}
	}
	return least, most, nil
}

// partitionsOf returns where the record with a key may be written. One with no key may go anywhere.
func (x *Exchange) partitionsOf(ctx context.Context, key []byte) (partitions []int32, err error) {
	least, most, err := x.partitionCounts(ctx)
	if err != nil || len(key) == 0 {
		for partition := range int32(most) {
			partitions = append(partitions, partition)
		}
		return partitions, err
	}
	choose := partitioner(x.options.Topics.Context)
	for n := least; n <= most; n++ {
		partitions = append(partitions, int32(choose(&kgo.Record{Key: key, Partition: ByKey}, n)))
	}
	slices.Sort(partitions)
	return slices.Compact(partitions), nil
}

func (x *Exchange) join(partition int32, requestID string, answer chan<- []byte) *reader {
	x.mu.Lock()
	defer x.mu.Unlock()
	r := x.readers[partition]
	if r == nil {
		ctx, stop := context.WithCancel(context.Background())
		r = &reader{placed: make(chan struct{}), waiters: map[string]chan<- []byte{}}
		r.idle = time.AfterFunc(readerIdle, func() {
			x.mu.Lock()
			defer x.mu.Unlock()
			if len(r.waiters) == 0 {
				x.retire(partition, r)
				stop()
			}
		})
		x.readers[partition] = r
		go x.read(ctx, partition, r)
	}
	r.waiters[requestID] = answer
	return r
}

func (x *Exchange) leave(r *reader, requestID string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if delete(r.waiters, requestID); len(r.waiters) == 0 {
		r.idle.Reset(readerIdle)
	}
}

// retire gives later waiters a new reader. The caller holds the lock.
func (x *Exchange) retire(partition int32, r *reader) {
	if x.readers[partition] == r {
		delete(x.readers, partition)
	}
}

func (x *Exchange) read(ctx context.Context, partition int32, r *reader) {
	client, err := x.place(ctx, partition)
	if r.err = err; err != nil {
		x.mu.Lock()
		x.retire(partition, r)
		x.mu.Unlock()
	}
	if close(r.placed); err != nil {
		return
	}
	defer client.Close()
	for ctx.Err() == nil {
		fetches := client.PollFetches(ctx)
		x.mu.Lock()
		if fetches.Err() != nil { // after a topic is recreated, for one, this client would never read again
			x.retire(partition, r)
		}
		for record := range fetches.RecordsAll() {
			for _, header := range record.Headers {
				if answer := r.waiters[string(header.Value)]; answer != nil && header.Key == requestHeader {
					select {
					case answer <- slices.Clone(record.Value): // a copy, or it would pin the whole fetch
					default:
					}
				}
			}
		}
		x.mu.Unlock()
	}
}

// place returns a client that misses no record committed to a partition from now on. It asks that partition's
// leader alone, so that no other's outage holds it up.
func (x *Exchange) place(ctx context.Context, partition int32) (*kgo.Client, error) {
	const latest, readCommitted = -1, 1
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	topic, wanted, request := x.options.Topics.Context, kmsg.NewListOffsetsRequestTopicPartition(), kmsg.NewPtrListOffsetsRequest()
	wanted.Partition, wanted.Timestamp = partition, latest
	request.IsolationLevel, request.Topics = readCommitted, []kmsg.ListOffsetsRequestTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, x.publisher.client)
	if err != nil {
		return nil, err
	} else if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, kerr.UnknownTopicOrPartition
	}
	end := response.Topics[0].Partitions[0]
	if err := kerr.ErrorForCode(end.ErrorCode); err != nil {
		return nil, err
	}
	return kgo.NewClient(x.options.with(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {partition: kgo.NewOffset().At(end.Offset)}}))...)
}
