package stream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// topicBytes is the max.message.bytes of the topics that Weir creates, and the most that it ever sends at once.
const topicBytes = 16 << 20

// kafkaDefault is a broker's own max.message.bytes, assumed for a topic whose config cannot be read.
const kafkaDefault = 1<<20 + 12

// Limits are the largest batches that the topics take, by name.
type Limits map[string]int32

// RecordBytes returns the largest record value that fits a topic, beside its key and framing.
func (l Limits) RecordBytes(topic string) int { return int(l[topic]) - 4096 }

func (l Limits) option() kgo.Opt {
	return kgo.ProducerBatchMaxBytesFn(func(topic string) int32 { return cmp.Or(l[topic], kafkaDefault) })
}

// Prepare creates the topics that are missing, and returns the limits of all three.
func Prepare(ctx context.Context, o Options) (Limits, error) {
	client, err := kgo.NewClient(o.with()...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	defer client.Close()
	admin, names := kadm.NewClient(client), []string{o.Topics.Events, o.Topics.Context, o.Topics.Audit}
	topics, err := admin.ListTopics(ctx, names...)
	if err != nil {
		return nil, fmt.Errorf("reach Kafka at %v: %w", o.Brokers, err)
	}
	for _, name := range names {
		if topics.Has(name) {
			continue
		}
		retention := o.RecordRetention
		configs := map[string]*string{"max.message.bytes": new(strconv.Itoa(topicBytes))}
		if name == o.Topics.Events { // it holds raw text, and tokens and limits are judged by its timestamps
			retention, configs["message.timestamp.type"] = o.EventRetention, new("LogAppendTime")
		}
		configs["retention.ms"], configs["segment.ms"] = new(strconv.FormatInt(retention.Milliseconds(), 10)), new(strconv.FormatInt(retention.Milliseconds()/4, 10))
		if _, err := admin.CreateTopic(ctx, int32(o.Partitions), int16(o.Replicas), configs, name); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return nil, fmt.Errorf("create topic %s: %w", name, err)
		}
	}
	described, err := admin.DescribeTopicConfigs(ctx, names...)
	if err != nil && !errors.Is(err, kerr.TopicAuthorizationFailed) {
		return nil, fmt.Errorf("describe topics: %w", err)
	}
	limits := Limits{}
	for _, name := range names {
		limits[name] = kafkaDefault
	}
	for _, topic := range described {
		if errors.Is(topic.Err, kerr.UnknownTopicOrPartition) { // just created, and this broker has not heard
			limits[topic.Name] = topicBytes
		}
		for _, config := range topic.Configs {
			if n, err := strconv.Atoi(config.MaybeValue()); config.Key == "max.message.bytes" && err == nil {
				limits[topic.Name] = int32(min(n, topicBytes))
			}
		}
	}
	return limits, nil
}

// Permanent reports whether an error will not pass by waiting: wrong credentials, certificates or permissions.
func Permanent(err error) bool {
	var refusal *kerr.Error
	var certificate *tls.CertificateVerificationError
	return errors.As(err, &certificate) || errors.As(err, &refusal) && !refusal.Retriable
}
