package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"weir/migrations"
)

func TestSIGTERMFinishesTheBatchInHandAndExitsCleanly(t *testing.T) {
	s := newSite(t)
	a := s.start("a")
	release := s.stallWrites()
	s.produce(0, say("s", "One."))
	s.awaitStalled("a")
	a.terminate()
	a.awaitLog("stopping")
	release()
	a.succeed()
	groups, err := s.admin.DescribeGroups(s.ctx(), s.group)
	check(t, err)
	equal(t, "members left in the group", len(groups[s.group].Members), 0)
	s.expectInOrder("s", "One.")
}

func TestInstancesThatStartTogetherMigrateOnce(t *testing.T) {
	s := newSite(t)
	instances := []*instance{s.launch("a"), s.launch("b"), s.launch("c")}
	for _, migrate := range []*process{s.spawn(nil, "migrate"), s.spawn(nil, "migrate")} {
		migrate.succeed()
	}
	for _, i := range instances {
		i.awaitReadiness(http.StatusOK)
	}
	equal(t, "migrations", s.postgres(`SELECT count(*)::text FROM weir_migrations`), fmt.Sprint(len(migrations.Postgres())))
	s.send(say("s", "One."))
	s.expectInOrder("s", "One.")
	s.expectCounts(1, 1)
}

func TestOneOfTwoInstancesWithTheSameIDStopsAndSaysWhy(t *testing.T) {
	s := newSite(t)
	first := s.start("same")
	s.produce(0, say("s", "One."))
	s.settle()
	loser, winner := first, s.launch("same")
	winner.awaitLog("starting")
	s.produce(0, say("s", "Two."))
	eventually(t, "one to exit", func() bool { return loser.exited() || winner.exited() })
	if winner.exited() { // the first, if it was in a transaction, joins again and is then the later of the two
		loser, winner = winner, loser
	}
	equal(t, "its exit code", loser.wait(), 1)
	contains(t, "its complaint", loser.stderr.String(), "WEIR_INSTANCE_ID")
	s.produce(0, say("s", "Three."))
	s.expectInOrder("s", "One.", "Two.", "Three.")
	s.expectCounts(3, 3)
	winner.stop()
}

func TestRunRefusesAMissingOrWrongKey(t *testing.T) {
	const short, wrong = "tiny-key", "another-key-of-more-than-32-characters"
	s := newSite(t)
	s.start("a").stop()
	for _, key := range []string{"", short, wrong} {
		complaint := s.with("WEIR_KEY=" + key).refused("run")
		contains(t, "the complaint", complaint, "WEIR_KEY")
		lacks(t, "the complaint", complaint, short, wrong)
	}
}

func TestLargeMessagesFitTopicsOfOneMegabyte(t *testing.T) {
	const limit = 1 << 20
	s := newSite(t)
	s.configure("profiles: {default: {context: {budget: 200000}}}")
	created, err := s.admin.CreateTopics(s.ctx(), partitions, -1, map[string]*string{"max.message.bytes": new(fmt.Sprint(limit))}, s.events, s.context, s.audit)
	check(t, err)
	check(t, created.Error())
	s.start("a")
	prose := func(size int) string {
		var text strings.Builder
		for i := 0; text.Len() < size; i++ {
			fmt.Fprintf(&text, "Consignment %d was acknowledged by the international distribution department. ", i)
		}
		return text.String()
	}
	image := object{"type": "image_url", "image_url": object{"url": "data:image/png;base64," + strings.Repeat("iVBORw0K", 100_000)}}
	s.send(conversation("s",
		object{"role": "user", "content": prose(900_000)},
		call("c1", "read", object{}), result("c1", prose(900_000)),
		object{"role": "user", "content": []object{image}},
		object{"role": "user", "content": prose(400_000)},
		object{"role": "user", "content": "Is that all?"},
	))
	records := s.records("s", 6)
	for _, r := range records {
		if len(r.raw) > limit {
			t.Errorf("record %d has %d bytes", r.Seq, len(r.raw))
		}
	}
	contains(t, "the last context", string(records[5].Context), "Is that all?")

	contains(t, "send's complaint", s.refused("send", writeFile(t, t.TempDir(), "in.jsonl", say("t", prose(2*limit))+"\n"+say("t", "Next."))), "line 1", "max.message.bytes")
	s.expectInOrder("t", "Next.")
}
