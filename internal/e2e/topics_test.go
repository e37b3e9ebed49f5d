package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A record is what the tests read of one in the context topic.
type record struct {
	SessionID string  `json:"session_id"`
	EventID   string  `json:"event_id"`
	Seq       int     `json:"seq"`
	Decision  string  `json:"decision"`
	Risk      float64 `json:"risk"`
	Message   struct {
		Content any `json:"content"`
	} `json:"message"`
	Context jsontext.Value `json:"context"`
	Error   struct {
		Code     string `json:"code"`
		Message  string `json:"message"`
		Position struct {
			Topic     string `json:"topic"`
			Partition int32  `json:"partition"`
			Offset    int64  `json:"offset"`
		} `json:"position"`
	} `json:"error"`

	raw string
}

func (r record) text() string { return fmt.Sprint(r.Message.Content) }

func say(session, text string) string {
	return encode(object{"session_id": session, "role": "user", "content": text})
}

func (s *site) useKafka(brokers string, opts ...kgo.Opt) {
	s.t.Helper()
	s.set("WEIR_KAFKA_BROKERS=" + brokers)
	s.dial = append(opts, kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.MetadataMinAge(50*time.Millisecond))
	s.kafka = s.newClient(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytes(8<<20))
	s.admin = kadm.NewClient(s.kafka)
	s.t.Cleanup(s.kafka.Close)
}

func (s *site) newClient(opts ...kgo.Opt) *kgo.Client {
	s.t.Helper()
	client, err := kgo.NewClient(slices.Concat(s.dial, opts)...)
	check(s.t, err)
	return client
}

// send publishes events with the send command.
func (s *site) send(events ...string) {
	s.t.Helper()
	s.pipe(strings.Join(events, "\n"), "send")
}

// produce publishes values as they are, to a partition of the test's choice.
func (s *site) produce(partition int32, values ...string) {
	s.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: s.events, Partition: partition, Value: []byte(value)})
	}
	check(s.t, s.kafka.ProduceSync(s.ctx(), records...).FirstErr())
}

func (s *site) ends(topic string) (ends kadm.ListedOffsets) {
	s.t.Helper()
	eventually(s.t, "the end offsets of "+topic, func() bool {
		var err error
		ends, err = s.admin.ListEndOffsets(s.ctx(), topic)
		return errors.Join(err, ends.Error()) == nil
	})
	return ends
}

// lag returns how many inputs are past the group's committed offsets.
func (s *site) lag() (lag int64) {
	s.t.Helper()
	ends := s.ends(s.events)
	committed, _ := s.admin.FetchOffsets(s.ctx(), s.group) // a group that is not there yet has committed nothing
	ends.Each(func(end kadm.ListedOffset) {
		at, _ := committed.Lookup(s.events, end.Partition)
		lag += end.Offset - max(at.At, 0)
	})
	return lag
}

// settle waits until every input is committed. A large backlog may take any time, as long as it shrinks.
func (s *site) settle() {
	s.t.Helper()
	for lag := s.lag(); lag > 0; {
		before := lag
		eventually(s.t, fmt.Sprint("the lag to fall below ", before), func() bool {
			lag = s.lag()
			return lag < before
		})
	}
}

// read gives each what a read-committed consumer sees of a topic, up to its present end.
func (s *site) read(topic string, each func(value []byte)) {
	s.t.Helper()
	left := map[int32]int64{}
	s.ends(topic).Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			left[end.Partition] = end.Offset
		}
	})
	client := s.newClient(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	defer client.Close()
	for len(left) > 0 {
		fetches := client.PollFetches(s.ctx())
		check(s.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if !r.Attrs.IsControl() {
				each(r.Value)
			}
			if r.Offset+1 >= left[r.Partition] {
				delete(left, r.Partition)
			}
		}
	}
}

// published returns each session's records so far, in order.
func (s *site) published() map[string][]record {
	s.t.Helper()
	sessions := map[string][]record{}
	s.read(s.context, func(value []byte) {
		r := decode[record](s.t, string(value))
		r.raw = string(value)
		sessions[r.SessionID] = append(sessions[r.SessionID], r)
	})
	return sessions
}

// records returns a session's records once every input is committed. There must be exactly n.
func (s *site) records(session string, n int) []record {
	s.t.Helper()
	s.settle()
	records := s.published()[session]
	if len(records) != n {
		s.t.Fatalf("session %q has %d records, want %d", session, len(records), n)
	}
	return records
}

// expectInOrder checks that a session has one record for each text, in this order.
func (s *site) expectInOrder(session string, texts ...string) {
	s.t.Helper()
	for i, r := range s.records(session, len(texts)) {
		equal(s.t, "session "+session, fmt.Sprint(r.Seq, " ", r.text()), fmt.Sprint(i+1, " ", texts[i]))
	}
}

// awaitMembers waits until the group is at rest with n members, each of which owns a partition.
func (s *site) awaitMembers(n int) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("a group of %d", n), func() bool {
		groups, err := s.admin.DescribeGroups(s.ctx(), s.group)
		group, owned := groups[s.group], 0
		for _, member := range group.Members {
			assigned, ok := member.Assigned.AsConsumer()
			if !ok || len(assigned.Topics) == 0 || len(assigned.Topics[0].Partitions) == 0 {
				return false
			}
			owned += len(assigned.Topics[0].Partitions)
		}
		return err == nil && len(group.Members) == n && (n == 0 || group.State == "Stable" && owned == partitions)
	})
}

// rewind moves the group, which must be empty, back to the first event.
func (s *site) rewind() {
	s.t.Helper()
	var offsets kadm.Offsets
	for partition := range int32(partitions) {
		offsets.AddOffset(s.events, partition, 0, -1)
	}
	check(s.t, s.admin.CommitAllOffsets(s.ctx(), s.group, offsets))
}
