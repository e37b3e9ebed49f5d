//go:build linux

package faults

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/config"
	"weir/internal/devstack"
	"weir/internal/devstack/rig"
	"weir/internal/pipeline"
)

// setUp starts the servers, their proxies and the instances, and gives each one's end to later.
func (s *suite) setUp(ctx context.Context, later func(undo func())) (err error) {
	rig.Progress("starting Apache Kafka, Postgres, ClickHouse and %d instances", instances)
	if s.kafka, err = s.NewKafka(); err != nil {
		return err
	}
	if s.stack, err = devstack.Start(ctx, devstack.Options{Dir: filepath.Join(s.Scratch, "stack"), Brokers: s.kafka.Addr, Ephemeral: true, Progress: os.Stderr}); err != nil {
		return err
	}
	later(func() { _ = s.stack.Close() }) // the verdict stands, however the databases end
	go func() {
		select {
		case err := <-s.stack.Failed():
			s.abort(err)
		case <-ctx.Done():
		}
	}()
	// The instances get none of the user's variables, and reach each server through its proxy.
	s.env = []string{"WEIR_CONFIG=" + s.configPath(), "WEIR_KEY=" + s.stack.Key, "WEIR_API_TOKEN=" + s.stack.APIToken}
	s.proxies = map[string]*proxy{}
	for _, server := range [...]struct{ name, variable, url string }{
		{broker, "WEIR_KAFKA_BROKERS", "//" + rig.Loopback(s.kafka.Port+2)},
		{postgres, "WEIR_POSTGRES_URL", s.stack.PostgresURL}, {clickHouse, "WEIR_CLICKHOUSE_URL", s.stack.ClickHouseURL},
	} {
		u, err := url.Parse(server.url)
		if err != nil {
			return err
		}
		p, err := newProxy(u.Host)
		if err != nil {
			return err
		}
		later(func() { _ = p.Close() })
		value := p.Addr().String()
		if u.Host = value; u.Scheme != "" {
			value = u.String()
		}
		s.proxies[server.name], s.env = p, append(s.env, server.variable+"="+value)
	}
	later(s.kafka.Kill)
	if err := s.startKafka(ctx); err != nil {
		return err
	}
	client, err := s.newClient()
	if err != nil {
		return err
	}
	later(client.Close)
	s.admin = kadm.NewClient(client)

	policy, err := s.writePolicy()
	if err != nil {
		return err
	}
	s.ledger, s.free = newLedger(s.Seed, policy), make(chan *seat, instances)
	for i := range instances {
		s.seats = append(s.seats, &seat{name: string(rune('a' + i))})
		s.free <- s.seats[i]
	}
	later(func() {
		for _, p := range s.running() {
			p.kill()
		}
	})
	ctx, cancel := context.WithTimeout(ctx, faultTimeout)
	defer cancel()
	if err := s.startAll(ctx); err != nil {
		return err
	} else if s.db, err = openDatabases(ctx, s.stack); err != nil {
		return err
	}
	later(s.db.close)
	s.feed.traffic = newTraffic(s.Seed, s.Events)
	s.reader = reader{read: map[int32]int64{}, audited: map[int32]int64{}, samples: make(chan sample)}
	if err := s.connect(ctx, names.Partitions); err != nil {
		return err
	}
	later(func() { s.feed.producer.Close() })
	return nil
}

const instances = 4

// startKafka gives the broker a second listener, which it advertises under its proxy's address.
func (s *suite) startKafka(ctx context.Context) error {
	k := s.kafka
	return k.Start(ctx,
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,PROXIED://%s", k.Addr, rig.Loopback(k.Port+1), rig.Loopback(k.Port+2)),
		fmt.Sprintf("advertised.listeners=PLAINTEXT://%s,PROXIED://%s", k.Addr, s.proxies[broker].Addr()),
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT")
}

func (s *suite) newClient(opts ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(opts, kgo.SeedBrokers(s.kafka.Addr), kgo.MetadataMinAge(100*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }))...)
}

func (s *suite) configPath() string {
	return filepath.Join(s.Scratch, "weir.yaml")
}

// writePolicy puts the current policy where instances read it, and returns it.
func (s *suite) writePolicy() (*pipeline.Pipeline, error) {
	return loadPolicy(s.configPath(), s.changes)
}

func loadPolicy(path string, changes int) (*pipeline.Pipeline, error) {
	if err := os.WriteFile(path, []byte(policy(changes)), 0o600); err != nil {
		return nil, err
	}
	settings, err := config.Load(path, func(string) string { return "" }, nil)
	if err != nil {
		return nil, err
	}
	return settings.Pipeline, nil
}
