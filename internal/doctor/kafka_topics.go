package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"weir/internal/stream"
)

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
		room := stream.Room(k.settings[topic])
		raise := func(to int) string { return k.alter(topic, fmt.Sprint("max.message.bytes=", to+framing)) }
		_, unfit := k.Reload(k.Source.Texts, room)
		switch most := stream.MostRoom(); {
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
	return fmt.Sprintf("the topics take events of %d bytes and records of %d", limits.EventBytes, min(limits.RecordBytes, stream.Room(k.settings[t.Context]))), k.unread()
}

// keeps returns a topic's retention, and whether it has one.
func (k *kafkaExam) keeps(topic string) (time.Duration, bool) {
	const longest = 100 * 365 * 24 * time.Hour
	ms, known := k.number(topic, "retention.ms")
	return time.Duration(ms) * time.Millisecond, known && 0 <= ms && ms < longest.Milliseconds()
}

// short writes a duration as a config would: 72h, and not 72h0m0s.
func short(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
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
		switch details = append(details, topic+" "+short(kept)); {
		case strings.Contains(k.settings[topic]["cleanup.policy"], "compact"):
			k.fail(topic+" is compacted, which keeps only a session's last record and refuses one with no key", k.alter(topic, "cleanup.policy=delete"))
		case !expires:
			k.warn(topic+" keeps its records for ever, where neither erasure nor retention reaches", keep(min(usual, k.Retention/2)))
		case kept > k.Retention:
			k.warn(fmt.Sprintf("%s keeps records for %s, longer than retention, %s, so expired sessions are still in it", topic, short(kept), short(k.Retention)), keep(min(usual, k.Retention/2)))
		case topic != t.Events && eventsExpire && kept < events && events <= k.Retention:
			k.warn(fmt.Sprintf("%s keeps records for %s, less than %s, so a recovery could not check or erase all that it rebuilds", topic, short(kept), t.Events), keep(events))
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
