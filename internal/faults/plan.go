//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"weir/internal/devstack"
	"weir/internal/devstack/rig"
)

// A kind is a way of hurting the system. strike returns nil only if it has seen that happen, and has undone it.
type kind struct {
	name   string
	strike func(*suite, context.Context, fault) error
	// steps are where it may catch an instance. With everyStep, a round has one fault for each.
	steps     []string
	everyStep bool
	// alone makes it wait for calm and overlap no other: it is timed, or needs the whole group. Other faults overlap
	// unless they need the same thing.
	alone bool
	needs string
	// seconds is roughly what it adds to a run, for pacing the traffic.
	seconds float64
}

// What faults need. There are as many victims as instances, but for one that goes on working.
const (
	victim     = "victim"
	broker     = "broker"
	postgres   = "postgres"
	clickHouse = "clickhouse"
)

var kinds = []*kind{
	{name: "kill-restart", strike: (*suite).killAndRestart, steps: steps, everyStep: true, alone: true, seconds: 1.5},
	{name: "kill-takeover", strike: (*suite).killForGood, steps: steps, alone: true, seconds: 16},
	{name: "kill-amid-faults", strike: (*suite).killAmidFaults, steps: steps, needs: victim, seconds: 1},
	{name: "stop", strike: (*suite).freeze, steps: steps, everyStep: true, needs: victim, seconds: 5},
	{name: "join", strike: (*suite).join, needs: "spare seat", seconds: 1},
	{name: "leave", strike: (*suite).leave, steps: steps, needs: victim, seconds: 1},
	{name: "same-id-twice", strike: (*suite).twin, steps: steps, alone: true, seconds: 3},
	{name: "wrong-key", strike: (*suite).wrongKey, seconds: 1},
	{name: "crash-broker", strike: (*suite).crashBroker, steps: steps[:6], needs: broker, seconds: 12},
	{name: "crash-postgres", strike: crash(devstack.Postgres), steps: steps[:4], needs: postgres, seconds: 2},
	{name: "crash-clickhouse", strike: crash(devstack.ClickHouse), steps: steps[5:], needs: clickHouse, seconds: 1},
	{name: "lost-commit-reply", strike: loseReplies(broker, kafkaReply(kmsg.EndTxn)), needs: broker, seconds: 1},
	{name: "lost-produce-reply", strike: loseReplies(broker, kafkaReply(kmsg.Produce)), needs: broker, seconds: 1},
	{name: "lost-postgres-reply", strike: loseReplies(postgres, postgresCommit), needs: postgres, seconds: 1},
	{name: "lost-clickhouse-reply", strike: loseReplies(clickHouse, clickHouseInsert), needs: clickHouse, seconds: 1},
	{name: "slow-broker", strike: slowLink(broker), needs: broker, seconds: 1},
	{name: "slow-postgres", strike: slowLink(postgres), needs: postgres, seconds: 1},
	{name: "slow-clickhouse", strike: slowLink(clickHouse), needs: clickHouse, seconds: 1},
	{name: "failed-produce", strike: (*suite).refuseRecords, alone: true, seconds: 1},
	{name: "add-partitions", strike: (*suite).addPartitions, needs: broker, seconds: 1},
	{name: "two-partitioners", strike: (*suite).mixPartitioners, needs: "partitioner", seconds: 1},
	{name: "erase", strike: (*suite).erase, seconds: 1},
	{name: "rewind", strike: replay(false), steps: steps[2:5], alone: true, seconds: 5},
	{name: "policy-then-rewind", strike: replay(true), steps: steps[4:5], alone: true, seconds: 5},
	{name: "recreate-topic", strike: (*suite).recreateTopic, alone: true, seconds: 6},
}

// Kinds returns the names of the faults.
func Kinds() (all []string) {
	for _, k := range kinds {
		all = append(all, k.name)
	}
	return all
}

// A fault is one planned use of a kind.
type fault struct {
	*kind
	step   string
	random *rand.Rand
}

func (f fault) String() string {
	if f.step == "" {
		return f.name
	}
	return f.name + " at " + f.step
}

// between returns a time of so many seconds.
func (f fault) between(least, most float64) time.Duration {
	return time.Duration((least + f.random.Float64()*(most-least)) * float64(time.Second))
}

// plan deals n faults in rounds, of all kinds or only some. A round has every kind before it has any twice, and
// keeps those that overlap together.
func plan(seed uint64, n int, only []string) (faults []fault) {
	random := rand.New(rand.NewPCG(seed, 1<<63))
	shuffled := func(some []fault) []fault {
		random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
		return some
	}
	for round := 0; len(faults) < n; round++ {
		var first, more []fault
		for i, k := range kinds {
			for j := 0; (j == 0 || k.everyStep && j < len(k.steps)) && (only == nil || slices.Contains(only, k.name)); j++ {
				f := fault{kind: k, random: rand.New(rand.NewPCG(random.Uint64(), 0))}
				if k.steps != nil {
					f.step = k.steps[(seed+uint64(round+i+j))%uint64(len(k.steps))]
				}
				if j == 0 {
					first = append(first, f)
				} else {
					more = append(more, f)
				}
			}
		}
		dealt := append(shuffled(first), shuffled(more)...)
		var alone, together []fault
		for _, f := range shuffled(dealt[:min(len(dealt), n-len(faults))]) {
			if f.alone {
				alone = append(alone, f)
			} else {
				together = append(together, f)
			}
		}
		cut := random.IntN(len(alone) + 1)
		faults = slices.Concat(faults, alone[:cut], together, alone[cut:])
	}
	return faults
}

const (
	// faultTimeout outlasts any pile of faults on a busy machine.
	faultTimeout = 5 * time.Minute
	// patience is how long the system may make no progress while nothing hurts it.
	patience = 90 * time.Second
)

// strikeAll carries out the plan. A fault that cannot fire, or that the system does not get over, ends the run.
func (s *suite) strikeAll(ctx context.Context) {
	supplies := map[string]chan struct{}{victim: make(chan struct{}, len(s.seats)-1), "": make(chan struct{}, len(s.faults))}
	var overlapping sync.WaitGroup
	defer overlapping.Wait()
	for i, f := range s.faults {
		if f.alone || i == 0 { // at first, one instance has every partition
			overlapping.Wait()
			if err := s.calm(ctx); err != nil {
				s.abort(fmt.Errorf("before %v: %w", f, err))
				return
			}
		}
		if f.alone {
			s.strike(ctx, f)
			continue
		}
		if supplies[f.needs] == nil {
			supplies[f.needs] = make(chan struct{}, 1)
		}
		supply, pause := supplies[f.needs], f.between(0.3, 1.2)
		overlapping.Go(func() {
			supply <- struct{}{}
			defer func() { <-supply }()
			s.strike(ctx, f)
		})
		if sleep(ctx, pause) != nil {
			return
		}
	}
}

func (s *suite) strike(ctx context.Context, f fault) {
	ctx, cancel := context.WithTimeout(ctx, faultTimeout)
	defer cancel()
	began, err := time.Now(), ctx.Err()
	if err == nil {
		err = f.strike(s, ctx, f)
	}
	if err != nil {
		s.abort(fmt.Errorf("%v: %w", f, err))
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fired = append(s.fired, f)
	rig.Progress("%s to %s  %d/%d  %v", began.Format(time.TimeOnly), time.Now().Format(time.TimeOnly), len(s.fired), len(s.faults), f)
}

// calm waits until every seat has its partitions, and records flow.
func (s *suite) calm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.resumed(ctx); err != nil {
		return err
	}
	return await(ctx, "the group to settle", func() error {
		groups, err := s.admin.DescribeGroups(ctx, names.Group)
		group, owned := groups[names.Group], 0
		for _, member := range group.Members {
			assigned, ok := member.Assigned.AsConsumer()
			if !ok || len(assigned.Topics) == 0 || len(assigned.Topics[0].Partitions) == 0 {
				return errors.New("a member has no partitions")
			}
			owned += len(assigned.Topics[0].Partitions)
		}
		// After a recreation, members may keep partitions that are gone.
		if err == nil && (group.State != "Stable" || len(group.Members) != len(s.seats) || owned < s.feed.partitions) {
			return fmt.Errorf("it is %s, and %d members have %d partitions", group.State, len(group.Members), owned)
		}
		return err
	})
}

// timeLeft estimates how long the faults will still take, by how long they have taken. It is zero once all have fired.
func (s *suite) timeLeft() time.Duration {
	const prior = 30 // seconds' worth of belief in the kinds' own figures
	total := func(faults []fault) (seconds float64) {
		for _, f := range faults {
			seconds += f.seconds
		}
		return seconds
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.fired) == len(s.faults) {
		return 0
	}
	done := total(s.fired)
	return time.Duration((total(s.faults) - done) * (time.Since(s.began).Seconds() + prior) / (done + prior) * float64(time.Second))
}
