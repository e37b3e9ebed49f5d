//go:build linux

package faults

import (
	"bytes"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"weir/internal/pipeline"
	"weir/internal/session"
)

// A ledger is all that the suite did and saw. It keeps no text: events come from the seed again, and records are digests.
type ledger struct {
	sync.Mutex
	seed          uint64
	conversations []*conversation // by number
	events        int
	// topics are the numbers of the input topic, oldest first.
	topics []uint64
	// A pass is the time between two rewinds. policies has the one in force in each.
	rewinds  []rewind
	policies []*pipeline.Pipeline
	// sent and seen say, by partition, which input was published last and which has the latest record.
	sent, seen map[int32]int
}

func newLedger(seed uint64, policy *pipeline.Pipeline) *ledger {
	return &ledger{seed: seed, policies: []*pipeline.Pipeline{policy}, sent: map[int32]int{}, seen: map[int32]int{}}
}

// A conversation is one session's part of the ledger.
type conversation struct {
	n        int
	inputs   []*input
	receipts []receipt
	// restored holds what each placeholder stood for when a record first had it.
	restored map[string]string
	// These count the requests to /v1/restore, and the answers with a value.
	asked, answered int
	erasure         *erasure
}

// An input is an event that was published. Its offset is -1 until the broker has acknowledged it.
type input struct {
	session.Position
	// published is its Kafka timestamp in milliseconds.
	published int64
	// order is its place in the whole run, turn that in its session, and generation its topic's among the ledger's.
	order, turn, generation, pass int32
	// outcome is what its audit row must say, once the checker has worked that out.
	outcome outcome
}

type outcome struct {
	eventID, decision string
	seq               int
}

// A receipt is a record that a read_committed consumer got.
type receipt struct {
	outcome
	digest uint64
	split  bool
}

// An erasure has begun. It takes effect at some time that only these bound.
type erasure struct {
	// received counts the records that had come before it began.
	received int
	// It was over before this turn was published, and before this pass began.
	turn, pass int
}

// A rewind moved the group's offsets back, by partition.
type rewind struct {
	generation int32
	from, to   map[int32]int64
}

// follows reports whether the input was committed by the time of the rewind.
func (r rewind) follows(in *input) bool {
	return in.generation < r.generation || in.generation == r.generation && in.Offset < r.from[in.Partition]
}

func (r rewind) repeats(in *input) bool {
	return in.generation == r.generation && in.Offset >= r.to[in.Partition]
}

// publish notes an event that is about to go to a partition of the newest topic.
func (l *ledger) publish(n int, e event, partition int32) *input {
	l.Lock()
	defer l.Unlock()
	if n == len(l.conversations) {
		l.conversations = append(l.conversations, &conversation{n: n, restored: map[string]string{}})
	}
	c, generation := l.conversations[n], len(l.topics)-1
	l.events++
	in := &input{
		Position: session.Position{Topic: l.topics[generation], Partition: partition, Offset: -1},
		order:    int32(l.events), turn: int32(len(c.inputs)), generation: int32(generation), pass: int32(len(l.rewinds)),
	}
	if c.inputs, l.sent[partition] = append(c.inputs, in), l.events; e.erases {
		if c.beginErasure(); fateOf(n) == erasesUser {
			l.conversations[n-1].beginErasure()
		}
	}
	return in
}

func (c *conversation) beginErasure() {
	c.erasure = &erasure{received: len(c.receipts), turn: math.MaxInt, pass: math.MaxInt}
}

var (
	digestSeed  = maphash.MakeSeed()
	placeholder = regexp.MustCompile(`\[[A-Z_]+_[0-9]+\]`)
)

func digest(record []byte) uint64 { return maphash.Bytes(digestSeed, record) }

// receive notes a record. It returns the record's session, or nil if it is none of this run's, and the placeholders
// that are not restored yet.
func (l *ledger) receive(key, value []byte) (c *conversation, fresh []string) {
	var record struct {
		EventID  string `json:"event_id"`
		Decision string `json:"decision"`
		Seq      int    `json:"seq"`
	}
	n, err := strconv.Atoi(strings.TrimPrefix(string(key), "s"))
	l.Lock()
	defer l.Unlock()
	if err != nil || n < 0 || n >= len(l.conversations) || json.Unmarshal(value, &record) != nil {
		return nil, nil
	}
	c = l.conversations[n]
	c.receipts = append(c.receipts, receipt{
		outcome{record.EventID, record.Decision, record.Seq}, digest(value), bytes.Contains(value, []byte(pipeline.RuleSplitSession)),
	})
	if turn, err := strconv.Atoi(strings.TrimPrefix(record.EventID, "t")); err == nil && turn < len(c.inputs) {
		in := c.inputs[turn]
		l.seen[in.Partition] = max(l.seen[in.Partition], int(in.order))
	}
	for _, name := range placeholder.FindAll(value, -1) {
		if _, known := c.restored[string(name)]; !known && !slices.Contains(fresh, string(name)) {
			fresh = append(fresh, string(name))
		}
	}
	return c, fresh
}

// locked runs some work on the ledger while nothing else does.
func (l *ledger) locked(work func()) {
	l.Lock()
	defer l.Unlock()
	work()
}

// byPosition indexes the inputs.
func (l *ledger) byPosition() map[session.Position]place {
	index := make(map[session.Position]place, l.events)
	for _, c := range l.conversations {
		for _, in := range c.inputs {
			index[in.Position] = place{c, in}
		}
	}
	return index
}

type place struct {
	*conversation
	*input
}

// split reports whether the session is on several partitions of one topic, counting only some of its inputs.
func (c *conversation) split(counts func(*input) bool) bool {
	var last *input
	for _, in := range c.inputs {
		if counts(in) {
			if last != nil && last.generation == in.generation && last.Partition != in.Partition {
				return true
			}
			last = in
		}
	}
	return false
}

func every(*input) bool { return true }

// A delivery is one reading of an input that ends in a commit, and so in a record.
type delivery struct {
	*input
	pass int
}

// deliveries returns the readings of some inputs that Kafka keeps in order: one each, and one more for each rewind past it.
func (l *ledger) deliveries(inputs []*input) (all []delivery) {
	next := 0
	for pass, r := range l.rewinds {
		for ; next < len(inputs) && r.follows(inputs[next]); next++ {
			all = append(all, delivery{inputs[next], pass})
		}
		for next > 0 && r.repeats(inputs[next-1]) {
			next--
		}
	}
	for _, in := range inputs[next:] {
		all = append(all, delivery{in, len(l.rewinds)})
	}
	return all
}

// policiesOf returns those that may have decided an input: in force from its publication to its first commit.
func (l *ledger) policiesOf(in *input) []*pipeline.Pipeline {
	last := int(in.pass)
	for last < len(l.rewinds) && !l.rewinds[last].follows(in) {
		last++
	}
	return l.policies[in.pass : last+1]
}
