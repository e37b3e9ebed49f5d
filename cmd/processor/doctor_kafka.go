package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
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

func (k *kafkaExam) allow(resource string, operations ...kadm.ACLOperation) string {
	command := k.tool("acls") + " --add --allow-principal User:" + cmp.Or(k.Kafka.SASL.Username, "NAME")
	for _, operation := range operations {
		command += " --operation " + strings.ReplaceAll(operation.String(), "_", "")
	}
	return command + " " + resource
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

// denied returns the needed operations that a broker's list lacks. One that gives no list denies nothing that it can tell of.
func denied(allowed []kadm.ACLOperation, needed ...kadm.ACLOperation) []kadm.ACLOperation {
	return slices.DeleteFunc(needed, func(op kadm.ACLOperation) bool {
		return len(allowed) == 0 || slices.Contains(allowed, op) || slices.Contains(allowed, kadm.OpAll)
	})
}

func (k *kafkaExam) topicAccess(ctx context.Context) (string, error) {
	names := []string{k.Kafka.Topics.Events, k.Kafka.Topics.Context, k.Kafka.Topics.Audit}
	for _, name := range names {
		described, err := k.admin.ListTopics(kadm.WithAuthorizedOps(ctx), name) // alone, since one refusal fails the whole list
		topic, resource := described[name], "--topic "+name
		topic.Err = cmp.Or(err, topic.Err)
		k.cluster.Topics[name] = topic
		switch {
		case errors.Is(topic.Err, kerr.TopicAuthorizationFailed):
			k.fail("no permission to see "+name, k.allow(resource, kadm.OpRead, kadm.OpWrite, kadm.OpDescribeConfigs))
		case errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
			if err := k.admin.MayCreate(ctx, name); errors.Is(err, kerr.TopicAuthorizationFailed) {
				k.fail(name+" does not exist, and there is no permission to create it", k.allow(resource, kadm.OpCreate))
			} else if err != nil {
				k.fail(fmt.Sprintf("%s does not exist, and cannot be created: %v", name, err), fmt.Sprintf("set kafka.replicas to %d or less, and kafka.partitions to what the cluster allows", len(k.cluster.Brokers)))
			} else {
				k.warn(name+" does not exist yet; `processor run` creates it", "processor migrate")
			}
		case topic.Err != nil:
			k.fail(fmt.Sprintf("%s: %v", name, topic.Err), "correct its name in kafka.topics, or see "+k.tool("topics")+" --describe "+resource)
		default:
			k.topics = append(k.topics, name)
			if lacking := denied(topic.AuthorizedOperations, kadm.OpRead, kadm.OpWrite); len(lacking) > 0 {
				k.fail(fmt.Sprintf("the permissions on %s lack %v", name, lacking), k.allow(resource, lacking...))
			}
			if settings, err := k.admin.Settings(ctx, name); err == nil {
				k.settings[name] = settings
			} else if errors.Is(err, kerr.TopicAuthorizationFailed) {
				k.warn("no permission to read the settings of "+name+", so they are not checked, and Weir keeps its records under 1 MiB", k.allow(resource, kadm.OpDescribeConfigs))
			} else {
				return "", err
			}
		}
	}
	return "may read and write " + strings.Join(names, ", "), nil
}

func (k *kafkaExam) groupAccess(ctx context.Context) (string, error) {
	names := []string{k.Kafka.Group, k.Kafka.Group + "-audit"}
	for _, name := range names {
		if err := k.admin.MayJoin(ctx, name); errors.Is(err, kerr.GroupAuthorizationFailed) {
			k.fail("no permission to join group "+name, k.allow("--group "+name, kadm.OpRead))
		} else if err != nil {
			k.fail("consumer groups do not work: "+err.Error(), k.coordinatorFix("offsets.topic.replication.factor"))
			break
		}
	}
	return "may join " + strings.Join(names, ", "), nil
}

func (k *kafkaExam) coordinatorFix(settings string) string {
	return fmt.Sprintf("on the brokers, set %s to %d or less; on a cluster that has just started, try again", settings, len(k.cluster.Brokers))
}

func (k *kafkaExam) transactions(ctx context.Context) (string, error) {
	host, _ := os.Hostname()
	_, port, _ := net.SplitHostPort(k.HTTP.Addr)
	id := k.Kafka.Group + "-" + cmp.Or(k.InstanceID, host+"-"+port)
	if err := k.admin.MayTransact(ctx, id); errors.Is(err, kerr.TransactionalIDAuthorizationFailed) {
		k.fail("no permission to use the transactional ID "+id, k.allow("--transactional-id "+k.Kafka.Group+"- --resource-pattern-type prefixed", kadm.OpWrite))
	} else if err != nil {
		k.fail("transactions do not work: "+err.Error(), k.coordinatorFix("transaction.state.log.replication.factor and transaction.state.log.min.isr"))
	}
	return "may use the ID " + id, nil
}

func (k *kafkaExam) replicas(context.Context) (string, error) {
	const safe = 3
	brokers, least := len(k.cluster.Brokers), safe
	for _, name := range k.topics {
		describe := k.tool("topics") + " --describe --topic " + name
		copies, inSync, leaderless := brokers, brokers, 0
		for _, p := range k.cluster.Topics[name].Partitions {
			if copies, inSync = min(copies, len(p.Replicas)), min(inSync, len(p.ISR)); p.Leader < 0 {
				leaderless++
			}
		}
		least = min(least, copies)
		needed, known := k.number(name, "min.insync.replicas")
		switch {
		case leaderless > 0:
			k.fail(fmt.Sprintf("%d partitions of %s have no leader", leaderless, name), "start the brokers that hold them: "+describe)
		case int64(inSync) < needed:
			k.fail(fmt.Sprintf("%s needs %d replicas in sync for a write, and has %d", name, needed, inSync),
				"start the missing brokers, add replicas, or "+k.alter(name, fmt.Sprint("min.insync.replicas=", inSync)))
		case inSync < copies:
			k.warn(fmt.Sprintf("%s has only %d of %d replicas in sync", name, inSync, copies), "start the missing brokers: "+describe)
		case copies < min(brokers, safe):
			k.warn(fmt.Sprintf("%s has %d replicas on %d brokers, so a broker's loss can lose records", name, copies, brokers),
				fmt.Sprintf("raise it to %d with kafka-reassign-partitions.sh, and set kafka.replicas for new topics", min(brokers, safe)))
		case copies >= safe && known && needed < 2:
			k.warn(name+" acknowledges a write that one replica has", k.alter(name, "min.insync.replicas=2"))
		}
		if k.settings[name]["unclean.leader.election.enable"] == "true" {
			k.warn(name+" may elect a leader that lacks acknowledged records", k.alter(name, "unclean.leader.election.enable=false"))
		}
	}
	return fmt.Sprintf("each partition has %d or more, all in sync", least), nil
}

func (k *kafkaExam) recordSize(context.Context) (string, error) {
	const auditValue, framing = 256 << 10, 4096
	t, limits := k.Kafka.Topics, k.Pipeline.Limits
	for _, topic := range k.topics {
		room := recordRoom(k.settings[topic])
		raise := func(to int) string { return k.alter(topic, fmt.Sprint("max.message.bytes=", to+framing)) }
		_, unfit := candidateFile{k.Source.Path, k.Source.Texts}.policy(*k.Config, room)
		switch most := stream.Room(math.MaxInt32); {
		case k.settings[topic] == nil:
		case topic == t.Context && unfit != nil:
			k.fail(fmt.Sprintf("%s takes records of %d bytes, too few for Weir to start", topic, room), raise(min(limits.RecordBytes, most)))
		case topic == t.Context && room < min(limits.RecordBytes, most):
			k.warn(fmt.Sprintf("%s takes records of %d bytes, so Weir keeps them under that and not under limits.record_bytes, %d", topic, room, limits.RecordBytes),
				fmt.Sprintf("%s, or set limits.record_bytes to %d", raise(min(limits.RecordBytes, most)), room))
		case topic == t.Events && room < min(limits.EventBytes, most):
			k.warn(fmt.Sprintf("%s takes events of %d bytes, so a producer is refused below limits.event_bytes, %d, and gets no record", topic, room, limits.EventBytes),
				fmt.Sprintf("%s, or set limits.event_bytes to %d", raise(min(limits.EventBytes, most)), room))
		case topic == t.Audit && room < auditValue:
			k.fail(fmt.Sprintf("%s takes values of %d bytes, so a large batch of audit rows would stop the stream", topic, room), raise(1<<20))
		}
	}
	return fmt.Sprintf("the topics take events of %d bytes and records of %d", limits.EventBytes, min(limits.RecordBytes, recordRoom(k.settings[t.Context]))), k.unread()
}

// keeps returns a topic's retention, and whether it has one.
func (k *kafkaExam) keeps(topic string) (time.Duration, bool) {
	const longest = 100 * 365 * 24 * time.Hour
	ms, known := k.number(topic, "retention.ms")
	return time.Duration(ms) * time.Millisecond, known && 0 <= ms && ms < longest.Milliseconds()
}

func (k *kafkaExam) retention(context.Context) (string, error) {
	t := k.Kafka.Topics
	events, eventsExpire := k.keeps(t.Events)
	var details []string
	for _, topic := range k.topics {
		if k.settings[topic] == nil {
			continue
		}
		keep := func(d time.Duration) string {
			return k.alter(topic, fmt.Sprintf("retention.ms=%d,segment.ms=%d", d.Milliseconds(), d.Milliseconds()/4))
		}
		usual := k.Kafka.RecordRetention
		if topic == t.Events {
			usual = k.Kafka.EventRetention
		}
		kept, expires := k.keeps(topic)
		switch details = append(details, fmt.Sprint(topic, " ", kept)); {
		case strings.Contains(k.settings[topic]["cleanup.policy"], "compact"):
			k.fail(topic+" is compacted, which keeps only a session's last record and refuses one with no key", k.alter(topic, "cleanup.policy=delete"))
		case !expires:
			k.warn(topic+" keeps its records for ever, where neither erasure nor retention reaches", keep(min(usual, k.Retention/2)))
		case kept > k.Retention:
			k.warn(fmt.Sprintf("%s keeps records for %v, longer than retention, %v, so expired sessions are still in it", topic, kept, k.Retention), keep(min(usual, k.Retention/2)))
		case topic != t.Events && eventsExpire && kept < events && events <= k.Retention:
			k.warn(fmt.Sprintf("%s keeps records for %v, less than %s, so a recovery could not check or erase all that it rebuilds", topic, kept, t.Events), keep(events))
		}
		if size, known := k.number(topic, "retention.bytes"); known && size >= 0 {
			k.warn(fmt.Sprintf("%s drops records past %d bytes a partition, read or not", topic, size), k.alter(topic, "retention.bytes=-1"))
		}
	}
	return strings.Join(details, ", "), k.unread()
}

// unread keeps a check from passing on settings that it has not seen.
func (k *kafkaExam) unread() error {
	if len(k.settings) < len(k.topics) {
		return errors.New("a topic's settings cannot be read")
	}
	return nil
}

func (k *kafkaExam) timestamps(context.Context) (string, error) {
	topic := k.Kafka.Topics.Events
	switch kind, fix := k.settings[topic]["message.timestamp.type"], k.alter(topic, "message.timestamp.type=LogAppendTime"); {
	case kind == "LogAppendTime":
	case k.Verifier != nil:
		k.fail("auth is on, and Weir will not start unless it can see that the broker stamps the events of "+topic, fix)
	case k.settings[topic] != nil:
		k.warn("producers stamp the events of "+topic+", so their clocks decide limits and the expiry of reviews", fix)
	default:
		return "", k.unread()
	}
	return "the broker stamps events", nil
}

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
	return fmt.Sprintf("%d, with %d instances; none of %d recent sessions is split", count, len(group.Members), len(homes)), errors.Join(err, readErr)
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
			k.fail(fmt.Sprintf("group %s is %v behind, and %s keeps records for %v", group, age, topic, kept),
				cure+", and meanwhile "+k.alter(topic, fmt.Sprint("retention.ms=", (4*age).Milliseconds())))
		case age > 5*time.Minute:
			k.warn(fmt.Sprintf("group %s is %v behind", group, age), cure)
		}
		details = append(details, fmt.Sprintf("%s is %v behind", group, age))
	}
	return strings.Join(details, ", "), nil
}
