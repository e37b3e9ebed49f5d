//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const partitions = 8

// A route is one run's broker, topics and group. The copy peer reads it from the same variables as Weir.
type route struct {
	Broker  string `env:"WEIR_KAFKA_BROKERS" required:""`
	Events  string `env:"WEIR_KAFKA_TOPICS_EVENTS" required:""`
	Context string `env:"WEIR_KAFKA_TOPICS_CONTEXT" required:""`
	Audit   string `env:"WEIR_KAFKA_TOPICS_AUDIT" required:""`
	Group   string `env:"WEIR_KAFKA_GROUP" required:""`
}

func newRoute(broker, name string) route {
	return route{Broker: broker, Events: name + ".events", Context: name + ".context", Audit: name + ".audit", Group: name}
}

func (r route) env() []string {
	return []string{
		"WEIR_KAFKA_BROKERS=" + r.Broker,
		"WEIR_KAFKA_TOPICS_EVENTS=" + r.Events,
		"WEIR_KAFKA_TOPICS_CONTEXT=" + r.Context,
		"WEIR_KAFKA_TOPICS_AUDIT=" + r.Audit,
		"WEIR_KAFKA_GROUP=" + r.Group,
	}
}

// client refreshes metadata eagerly: a new topic's leaders appear a moment after it is created.
func (r route) client(opts ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(opts, kgo.SeedBrokers(r.Broker), kgo.MetadataMinAge(100*time.Millisecond))...)
}

// resetTopics deletes every topic, so that earlier runs hold no disk or page cache, and creates the route's.
func (r route) resetTopics(ctx context.Context) error {
	client, err := r.client()
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	old, err := admin.ListTopics(ctx)
	if err == nil {
		_, err = admin.DeleteTopics(ctx, old.Names()...)
	}
	if err != nil {
		return fmt.Errorf("delete the last run's topics: %w", err)
	}
	created, err := admin.CreateTopics(ctx, partitions, 1, map[string]*string{"max.message.bytes": new("16777216")}, r.Events, r.Context, r.Audit)
	if err == nil {
		err = created.Error()
	}
	if err != nil {
		return fmt.Errorf("create topics: %w", err)
	}
	return nil
}
