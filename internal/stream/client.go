// Package stream is Weir's use of Kafka: the exactly-once loop, topics, and plain publishing and reading.
//
// The loop's order of effects is the delivery guarantee. Postgres decides, Kafka publishes, and nothing is rolled
// back: rows are saved before the transaction with their records, audit rows and offsets commits, and an input
// that comes again gets its saved row again.
package stream

import (
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Options say how to reach Kafka and what to use there.
type Options struct {
	Brokers []string `yaml:"brokers"`
	Group   string   `yaml:"group"`
	Topics  struct {
		Events  string `yaml:"events"`
		Context string `yaml:"context"`
		Audit   string `yaml:"audit"`
	} `yaml:"topics"`
	// Partitions, Replicas and the retentions apply to the topics that Weir creates.
	Partitions      int           `yaml:"partitions"`
	Replicas        int           `yaml:"replicas"`
	EventRetention  time.Duration `yaml:"event_retention"`
	RecordRetention time.Duration `yaml:"record_retention"`
	SASL            struct {
		Mechanism string `yaml:"mechanism"`
		Username  string `yaml:"username"`
		Password  string `yaml:"password"`
	} `yaml:"sasl"`
	// TLS is nil for plain connections.
	TLS *tls.Config `yaml:"-"`
}

// Defaults returns the options of an empty config.
func Defaults() Options {
	o := Options{Group: "weir", Partitions: 8, Replicas: -1, EventRetention: 72 * time.Hour, RecordRetention: 7 * 24 * time.Hour}
	o.Topics.Events, o.Topics.Context, o.Topics.Audit = "chat.events", "chat.context", "chat.audit"
	return o
}

// Check returns the mistakes in the options.
func (o Options) Check() (mistakes []error) {
	unless := func(ok bool, format string, args ...any) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("kafka."+format, args...))
		}
	}
	t := o.Topics
	unless(t.Events != "" && t.Context != "" && t.Audit != "" && t.Events != t.Context && t.Events != t.Audit && t.Context != t.Audit,
		"topics are %q, %q and %q: name three different topics", t.Events, t.Context, t.Audit)
	unless(o.Group != "", `group is "": name a consumer group`)
	unless(o.Partitions > 0, "partitions is %d: use 1 or more", o.Partitions)
	unless(o.Replicas > 0 || o.Replicas == -1, "replicas is %d: use 1 or more, or -1 for the broker's default", o.Replicas)
	unless(o.EventRetention >= time.Minute, "event_retention is %v: use 1m or more", o.EventRetention)
	unless(o.RecordRetention >= time.Minute, "record_retention is %v: use 1m or more", o.RecordRetention)
	sasl := o.SASL
	unless(sasl.Mechanism+sasl.Username+sasl.Password == "" || o.mechanism() != nil,
		"sasl.mechanism is %q: use one of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512", sasl.Mechanism)
	unless(sasl.Mechanism == "" || sasl.Username != "" && sasl.Password != "", "sasl needs a username and a password (WEIR_KAFKA_SASL_PASSWORD)")
	return mistakes
}

func (o Options) mechanism() kgo.Opt {
	auth := scram.Auth{User: o.SASL.Username, Pass: o.SASL.Password}
	switch strings.ToUpper(o.SASL.Mechanism) {
	case "PLAIN":
		return kgo.SASL(plain.Auth{User: auth.User, Pass: auth.Pass}.AsMechanism())
	case "SCRAM-SHA-256":
		return kgo.SASL(auth.AsSha256Mechanism())
	case "SCRAM-SHA-512":
		return kgo.SASL(auth.AsSha512Mechanism())
	}
	return nil
}

// with returns what every client needs, and more.
func (o Options) with(more ...kgo.Opt) []kgo.Opt {
	opts := []kgo.Opt{
		kgo.SeedBrokers(o.Brokers...), kgo.ClientID("weir"), kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),          // the default would show aborted records
		kgo.ProducerBatchCompression(kgo.SnappyCompression()), // its encoder is assembly, at a third of LZ4's cost
	}
	if o.TLS != nil {
		opts = append(opts, kgo.DialTLSConfig(o.TLS))
	}
	if sasl := o.mechanism(); sasl != nil {
		opts = append(opts, sasl)
	}
	return append(opts, more...)
}
