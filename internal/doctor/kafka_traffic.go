package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/stream"
)

func (k *kafkaExam) partitions(ctx context.Context) (string, error) {
	topic := k.Kafka.Topics.Events
	count := len(k.cluster.Topics[topic].Partitions)
	grow := func(n int) string {
		return fmt.Sprintf("once its sessions have ended, %s --alter --topic %s --partitions %d", k.tool("topics"), topic, n)
	}
	group, err := k.admin.Group(ctx, k.Kafka.Group)
	if members := len(group.Members); members > count {
		k.warn(fmt.Sprintf("%d instances share %d partitions, so %d are idle", members, count, members-count), "run fewer, or "+grow(members))
	} else if count < k.Kafka.Partitions && k.Kafka.Partitions != stream.Defaults().Partitions {
		k.warn(fmt.Sprintf("%s has %d partitions; kafka.partitions, %d, applies only to a new topic", topic, count, k.Kafka.Partitions), grow(k.Kafka.Partitions))
	}
	recent, readErr := latest(ctx, k.admin, topic)
	homes, split, strays := map[session.ID]int32{}, map[session.ID]bool{}, 0
	for _, raw := range recent {
		e, problem := event.Parse(raw.Key, raw.Value, k.Pipeline.EventBytes)
		if problem != nil {
			continue
		}
		id, partition := session.ID{Tenant: e.Tenant, Session: e.SessionID}, raw.Position.Partition
		if home, seen := homes[id]; seen && home != partition {
			split[id] = true
		} else if homes[id] = partition; partition != stream.PartitionFor(e.SessionID, count) {
			strays++
		}
	}
	const fix = "key every event by its session ID, with the murmur2 partitioner; for librdkafka set partitioner=murmur2_random"
	if len(split) > 0 {
		k.fail(fmt.Sprintf("%d of %d recent sessions are on several partitions, so their order is unknown", len(split), len(homes)), fix)
	} else if strays > 0 {
		k.warn(fmt.Sprintf("%d of %d recent events are not where murmur2 puts their session, so an event from `processor send` or a Java client would split it", strays, len(recent)), fix)
	}
	return fmt.Sprintf("partitions: %d, instances: %d; none of %d recent sessions is split", count, len(group.Members), len(homes)), errors.Join(err, readErr)
}

// latest returns the last records of each partition of a topic.
func latest(ctx context.Context, admin *stream.Admin, topic string) (raws []engine.Raw, err error) {
	const offsets, mostBytes = 2000, 32 << 20
	span, err := admin.Span(ctx, topic, time.Time{}, time.Time{})
	if err != nil {
		return nil, err
	}
	for p := range span.From {
		span.From[p] = max(span.From[p], span.To[p]-max(offsets/int64(len(span.From)), 10))
	}
	size := 0
	for batch, err := range admin.Read(ctx, span) {
		for _, raw := range batch {
			size += len(raw.Value)
		}
		if raws = append(raws, batch...); err != nil || size > mostBytes {
			return raws, err
		}
	}
	return raws, nil
}

func (k *kafkaExam) lag(ctx context.Context) (string, error) {
	var details []string
	for _, pair := range [][3]string{
		{k.Kafka.Topics.Events, k.Kafka.Group, "start or add instances"}, {k.Kafka.Topics.Audit, k.Kafka.Group + "-audit", "start ClickHouse and an instance"},
	} {
		topic, group, cure := pair[0], pair[1], pair[2]
		if !slices.Contains(k.topics, topic) {
			continue
		}
		backlog, err := k.admin.Backlog(ctx, group, topic)
		if err != nil {
			return "", err
		}
		age := time.Duration(0)
		if !backlog.Oldest.IsZero() {
			age = max(time.Since(backlog.Oldest), 0).Round(time.Second)
		}
		switch kept, expires := k.keeps(topic); {
		case backlog.Dropped > 0:
			k.fail(fmt.Sprintf("%s has dropped up to %d records that group %s had not read", topic, backlog.Dropped, group), cure+"; the records are gone, so publish those events again")
		case expires && age > kept/2:
			k.fail(fmt.Sprintf("group %s is %v behind, and %s keeps records for %s", group, age, topic, short(kept)),
				cure+", and meanwhile "+k.alter(topic, fmt.Sprint("retention.ms=", (4*age).Milliseconds())))
		case age > 5*time.Minute:
			k.warn(fmt.Sprintf("group %s is %v behind", group, age), cure)
		}
		details = append(details, fmt.Sprintf("%s is %v behind", group, age))
	}
	return strings.Join(details, ", "), nil
}
