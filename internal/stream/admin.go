package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// An Admin looks at topics and groups. It joins no group and creates no topic.
type Admin struct {
	*kadm.Client
	client  *kgo.Client
	options Options
}

// NewAdmin connects when first used. Close it.
func NewAdmin(o Options) (*Admin, error) {
	client, err := kgo.NewClient(o.with()...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return &Admin{kadm.NewClient(client), client, o}, nil
}

// Settings returns a topic's config.
func (a *Admin) Settings(ctx context.Context, topic string) (map[string]string, error) {
	return (&Publisher{client: a.client}).Settings(ctx, topic)
}

// Committed returns a group's offset in each partition of a span, or -1 where it has none.
func (a *Admin) Committed(ctx context.Context, group string, span Span) ([]int64, error) {
	fetched, err := a.FetchOffsets(ctx, group)
	if err = errors.Join(err, fetched.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("read the offsets of group %s: %w", group, err)
	}
	offsets := slices.Repeat([]int64{-1}, len(span.To))
	for partition := range offsets {
		if offset, ok := fetched.Lookup(span.Topic, int32(partition)); ok {
			offsets[partition] = offset.At
		}
	}
	return offsets, nil
}

// Group describes a group, which need not exist.
func (a *Admin) Group(ctx context.Context, name string) (kadm.DescribedGroup, error) {
	groups, err := a.DescribeGroups(ctx, name)
	if err = errors.Join(err, groups[name].Err); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return kadm.DescribedGroup{}, fmt.Errorf("describe group %s: %w", name, err)
	}
	return groups[name], nil
}

// MayJoin reports why a group cannot be used. Joining would rebalance it, so this sends the heartbeat of a member that
// does not exist: the broker checks the permission first.
func (a *Admin) MayJoin(ctx context.Context, group string) error {
	request := kmsg.NewPtrHeartbeatRequest()
	request.Group, request.MemberID = group, "weir-doctor"
	response, err := request.RequestWith(ctx, a.client)
	if err == nil && response.ErrorCode != kerr.UnknownMemberID.Code && response.ErrorCode != kerr.GroupIDNotFound.Code {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	return err
}

// MayTransact reports why a transactional ID cannot be used. Starting a producer would fence the instance that has
// the ID, so this ends a transaction of a producer that does not exist: the broker checks the permission first.
func (a *Admin) MayTransact(ctx context.Context, id string) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID = id, math.MaxInt64
	response, err := request.RequestWith(ctx, a.client)
	if err == nil && response.ErrorCode != kerr.InvalidProducerIDMapping.Code {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	return err
}

// Room returns the largest value that Weir writes to a topic with these settings, which are nil if unknown.
func Room(settings map[string]string) int {
	limit, _ := strconv.Atoi(settings["max.message.bytes"])
	return Limits{"": int32(min(cmp.Or(limit, kafkaDefault), topicBytes))}.RecordBytes("")
}

// MostRoom is the Room of a topic that sets no limit of its own below Weir's.
func MostRoom() int { return Limits{"": topicBytes}.RecordBytes("") }

// Ping reports why no broker answers.
func (a *Admin) Ping(ctx context.Context) error { return a.client.Ping(ctx) }

// MayCreate reports why Prepare could not create a topic.
func (a *Admin) MayCreate(ctx context.Context, topic string) error {
	created, err := a.ValidateCreateTopics(ctx, int32(a.options.Partitions), int16(a.options.Replicas), nil, topic)
	return errors.Join(err, created.Error())
}

// PartitionFor returns where a Java client, or a Message for ByKey, puts a key.
func PartitionFor(key string, partitions int) int32 {
	return int32(partitioner("")(&kgo.Record{Partition: ByKey, Key: []byte(key)}, partitions))
}

// A Backlog is what a group has not read of a topic.
type Backlog struct {
	// Oldest is when its first record was published, and zero if there is none.
	Oldest time.Time
	// Dropped counts the offsets that the topic deleted first.
	Dropped int64
}

// Backlog goes by records and not by offsets, since a group never commits past the marker that ends a transaction.
func (a *Admin) Backlog(ctx context.Context, group, topic string) (b Backlog, err error) {
	span, err := a.Span(ctx, topic, time.Time{}, time.Time{})
	if err != nil {
		return b, err
	}
	committed, err := a.Committed(ctx, group, span)
	if err != nil {
		return b, err
	}
	const sample = 64
	markers := int64(1)
	if topic == a.options.Topics.Audit { // it may end in one from each instance, and in aborted batches
		markers = sample
	}
	for p, at := range committed {
		if at >= 0 && span.From[p]-at > markers {
			b.Dropped += span.From[p] - at
		}
		span.From[p] = max(span.From[p], at)
		span.To[p] = min(span.To[p], span.From[p]+sample)
	}
	for raws, err := range a.Read(ctx, span) {
		if err == nil {
			b.Oldest = raws[0].Published
		}
		return b, err
	}
	return b, nil
}
