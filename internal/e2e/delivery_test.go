package e2e

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A transcript is each session's records, as digests so that a whole corpus fits in memory.
type transcript struct {
	sessions        map[string][]string
	inputs, applied int
}

var (
	recordHead = regexp.MustCompile(`^\{"session_id":("(?:[^"\\]|\\.)*"),"event_id":("(?:[^"\\]|\\.)*"),("seq":\d+).*?"decision":"(\w+)"`)
	position   = regexp.MustCompile(`"position":\{[^}]*\}`)
)

// add leaves out what names the place of an input: a generated event ID, and a reject's position.
func (s *transcript) add(t *testing.T, value []byte) {
	head := recordHead.FindSubmatch(value)
	if head == nil {
		t.Fatalf("not a record: %.200s", value)
	}
	session, eventID, decision, rest := string(head[1]), string(head[2]), string(head[4]), value[len(head[0]):]
	if decision == "reject" {
		rest = position.ReplaceAll(rest, nil)
	} else if decision != "duplicate" {
		s.applied++
	}
	envelope := string(head[0])
	if strings.HasPrefix(eventID, `"weir-`) {
		envelope = strings.Replace(envelope, eventID, `""`, 1)
	}
	if s.sessions == nil {
		s.sessions = map[string][]string{}
	}
	s.sessions[session], s.inputs = append(s.sessions[session], fmt.Sprintf("%s %.8x", envelope, sha256.Sum256(rest))), s.inputs+1
}

func (s *site) scanned(lines []string) (all transcript) {
	s.t.Helper()
	scan := s.command("scan")
	scan.Stdin, scan.Stderr = strings.NewReader(strings.Join(lines, "")), os.Stderr
	stdout, err := scan.StdoutPipe()
	check(s.t, err)
	check(s.t, scan.Start())
	defer func() { _ = scan.Process.Kill() }()
	records := bufio.NewScanner(stdout)
	for records.Buffer(nil, 16<<20); records.Scan(); {
		all.add(s.t, records.Bytes())
	}
	check(s.t, records.Err())
	check(s.t, scan.Wait())
	return all
}

// expectTranscript checks that the context topic holds each session's records, and nothing else, so many times over.
func (s *site) expectTranscript(want transcript, times int) {
	s.t.Helper()
	s.settle()
	var got transcript
	s.read(s.context, func(value []byte) { got.add(s.t, value) })
	equal(s.t, "records", got.inputs, want.inputs*times)
	for session, records := range want.sessions {
		if streamed := got.sessions[session]; !slices.Equal(streamed, slices.Repeat(records, times)) {
			s.t.Fatalf("the stream gave\n%s\nand scan gave\n%s", strings.Join(streamed, "\n"), strings.Join(records, "\n"))
		}
	}
	s.expectCounts(want.applied, want.inputs)
	equal(s.t, "sessions in Postgres", s.postgres(`SELECT count(*)::text FROM sessions`), fmt.Sprint(len(want.sessions)))
}

func TestEveryEventGetsExactlyScansRecordThroughKills(t *testing.T) {
	const kills = 6
	s, lines := newSite(t), generate(600)
	if dir := os.Getenv("WEIR_TEST_CORPUS"); dir != "" {
		lines = readCorpus(t, dir)
	}
	s.configure(smallTier)
	want := s.scanned(lines)
	s.start("steady")
	victim := s.start("victim")
	s.awaitMembers(2)

	// One send reads it all, since a conversation with no session ID is named for its line.
	in, feed, err := os.Pipe()
	check(t, err)
	sender := s.spawn(in, "send")
	check(t, in.Close())
	for round := range kills {
		release := s.stallWrites()
		_, err := io.WriteString(feed, strings.Join(lines[len(lines)*round/kills:len(lines)*(round+1)/kills], ""))
		check(t, err)
		s.awaitStalled("victim")
		switch round % 3 {
		case 0: // its rows are saved after its death, and their records never committed
			victim.kill()
		case 1: // its rows are never saved
			victim.kill()
			s.postgres(`SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'victim'`)
		case 2: // it dies around its commit
			release()
			victim.kill()
		}
		release()
		victim = s.start("victim")
	}
	check(t, feed.Close())
	sender.succeed()
	s.expectTranscript(want, 1)
	t.Logf("%d events in %d sessions", want.inputs, len(want.sessions))
}

func TestSurvivorTakesOverFromAnInstanceThatNeverReturns(t *testing.T) {
	s, lines := newSite(t), generate(40)
	s.configure(smallTier)
	s.start("steady")
	victim := s.start("victim")
	s.awaitMembers(2)
	release := s.stallWrites()
	s.send(lines...)
	s.awaitStalled("victim")
	victim.kill()
	release()
	s.expectTranscript(s.scanned(lines), 1)
}

func TestRewoundOffsetsGiveTheSameRecordsAndChangeNoCounts(t *testing.T) {
	s, lines := newSite(t), generate(60)
	s.configure(smallTier)
	want, first := s.scanned(lines), s.start("a")
	s.send(lines...)
	s.expectTranscript(want, 1)
	first.stop()

	s.rewind()
	rewound := time.Now().UnixMicro()
	s.configure("tiers: {small: {budget: 4000}}") // what was decided stands under any later policy
	s.start("a")
	s.awaitAudit(fmt.Sprint(`SELECT count() FROM audit_events WHERE toUnixTimestamp64Micro(time) + toInt64(latency_us) > `, rewound), want.inputs)
	s.expectTranscript(want, 2)
}

func TestSessionSplitOverPartitionsLosesNothingAndIsReported(t *testing.T) {
	const each = 10
	s := newSite(t)
	a, b := s.start("a"), s.start("b")
	s.awaitMembers(2)
	for i := range each {
		var records []*kgo.Record
		for partition := range int32(partitions) { // all of them, so that both instances write to the session
			value := say("split", fmt.Sprintf("Parcel %d of shelf %d.", i, partition))
			records = append(records, &kgo.Record{Topic: s.events, Partition: partition, Value: []byte(value)})
		}
		check(t, s.kafka.ProduceSync(s.ctx(), records...).FirstErr())
	}
	seqs, texts, all := map[int]bool{}, map[string]bool{}, ""
	for _, r := range s.records("split", each*partitions) {
		seqs[r.Seq], texts[r.text()], all = true, true, all+r.raw
	}
	equal(t, "distinct seqs", len(seqs), each*partitions)
	equal(t, "distinct messages", len(texts), each*partitions)
	s.expectCounts(each*partitions, each*partitions)
	contains(t, "the records", all, "limit.split_session")
	contains(t, "the log", a.stderr.String()+b.stderr.String(), "several partitions")
}

func TestTailPrintsCommittedRecords(t *testing.T) {
	s := newSite(t)
	s.start("a")
	s.run("send", "--text", "Mail me at ana@example.com")
	tail := s.spawn(nil, "tail", "--from-start")
	want := s.records("text", 1)[0].raw + "\n"
	tail.await("the record", func() bool { return tail.stdout.String() == want })
	tail.stop()
}
