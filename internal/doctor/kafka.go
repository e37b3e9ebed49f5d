package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"weir/internal/config"
	"weir/internal/stream"
)

// A kafkaExam has what the checks of Kafka share.
type kafkaExam struct {
	*exam
	admin    *stream.Admin
	cluster  kadm.Metadata
	topics   []string                     // those of the three that exist
	settings map[string]map[string]string // by topic, where they can be read
}

func examineKafka(ctx context.Context, e *exam) {
	if !e.needs("kafka.connection", config.NeedKafka, "HOST:9092") {
		return
	}
	k := &kafkaExam{exam: e, settings: map[string]map[string]string{}}
	connected := e.run(ctx, "kafka.connection", k.connection)
	if k.admin != nil {
		defer k.admin.Close()
	}
	if !connected {
		e.skip("kafka", "the other checks need a connection")
		return
	}
	e.run(ctx, "kafka.topics", k.topicAccess)
	e.run(ctx, "kafka.groups", k.groupAccess)
	e.run(ctx, "kafka.transactions", k.transactions)
	if len(k.topics) == 0 {
		e.skip("kafka", "the other checks need the topics")
		return
	}
	e.run(ctx, "kafka.replicas", k.replicas)
	e.run(ctx, "kafka.record_size", k.recordSize)
	e.run(ctx, "kafka.retention", k.retention)
	if slices.Contains(k.topics, e.Kafka.Topics.Events) {
		e.run(ctx, "kafka.timestamps", k.timestamps)
		e.run(ctx, "kafka.partitions", k.partitions)
		e.run(ctx, "kafka.lag", k.lag)
	}
}

func (k *kafkaExam) tool(name string) string {
	return "kafka-" + name + ".sh --bootstrap-server " + k.Kafka.Brokers[0]
}

func (k *kafkaExam) alter(topic, settings string) string {
	return fmt.Sprintf("%s --alter --entity-type topics --entity-name %s --add-config %s", k.tool("configs"), topic, settings)
}

// number returns a topic's setting, and whether it is known.
func (k *kafkaExam) number(topic, name string) (int64, bool) {
	n, err := strconv.ParseInt(k.settings[topic][name], 10, 64)
	return n, err == nil
}

func (k *kafkaExam) connection(ctx context.Context) (detail string, err error) {
	if k.admin, err = stream.NewAdmin(k.Kafka.Options); err == nil {
		err = k.admin.Ping(ctx)
	}
	if err == nil {
		k.cluster, err = k.admin.BrokerMetadata(ctx)
	}
	if err != nil {
		fix := "start Kafka, or correct WEIR_KAFKA_BROKERS; a listener with TLS or SASL also needs kafka.tls and kafka.sasl"
		if certificate := new(tls.CertificateVerificationError); errors.As(err, &certificate) {
			fix = "name the broker's authority in kafka.tls.ca, and if its certificate is for another name, set kafka.tls.server_name"
		} else if errors.Is(err, kerr.SaslAuthenticationFailed) || errors.Is(err, kerr.UnsupportedSaslMechanism) {
			fix = "correct kafka.sasl.mechanism, kafka.sasl.username and WEIR_KAFKA_SASL_PASSWORD"
		}
		k.fail(fmt.Sprintf("no answer from %s: %v", strings.Join(k.Kafka.Brokers, ", "), err), fix)
		return "", nil
	}
	versions, err := k.admin.ApiVersions(ctx)
	for _, broker := range k.cluster.Brokers {
		if err := cmp.Or(versions[broker.NodeID].Err, err); err != nil {
			k.fail(fmt.Sprintf("broker %d gives its address as %s, which does not answer: %v", broker.NodeID, net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))), err),
				"set the broker's advertised.listeners to an address that this host can reach")
		}
	}
	return fmt.Sprintf("brokers: %d", len(k.cluster.Brokers)), nil
}
