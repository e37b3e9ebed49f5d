//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"weir/internal/devstack/rig"
)

type streamCommand struct {
	Subject subject  `embed:""`
	Peers   []string `default:"weir,lean,streams,copy" enum:"weir,lean,streams,copy,weir2,weir4" help:"Which to run: weir, lean (Weir with only the Streams peer's work), streams, copy, and weir2 or weir4 (so many instances)."`
	Events  int      `default:"1200000" help:"Events in the backlog. A short one leaves the JVM cold, which flatters Weir."`
	Seconds int      `default:"20" help:"Length of the paced phase, at 1,000 events/s; 0 skips it."`
	Runs    int      `default:"3" help:"Runs of each peer; the tables give medians."`
	Streams []string `placeholder:"KEY=VALUE" sep:"none" help:"A setting for the Streams peer, such as commit.interval.ms=10."`
}

func (c *streamCommand) Validate() error {
	if c.Events < 1 || c.Runs < 1 || c.Seconds < 0 {
		return errors.New("--events and --runs must be at least 1, and --seconds at least 0")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(c.Peers)))) != len(c.Peers) {
		return errors.New("--peers names a peer twice")
	}
	return nil
}

func (c *streamCommand) Run(ctx context.Context) error {
	return c.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		_, _, err := c.measure(ctx, w, corpus)
		return err
	})
}

// measure prints the tables, and returns each peer's runs of the two phases.
func (c *streamCommand) measure(ctx context.Context, w rig.Workspace, corpus []conversation) (drains, paces map[string][]figures, err error) {
	peers := map[string]peer{}
	for _, name := range c.Peers {
		if peers[name], err = c.build(ctx, w, name); err != nil {
			return nil, nil, err
		}
	}
	kafka, err := startBroker(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	defer kafka.Stop()
	if err := c.warm(ctx, w, kafka, corpus); err != nil {
		return nil, nil, fmt.Errorf("warm the broker up: %w", err)
	}

	drains, paces = map[string][]figures{}, map[string][]figures{}
	for run := 1; run <= c.Runs; run++ {
		for _, name := range c.Peers { // taking turns spreads the machine's drift over all peers
			t := newTrial(w, kafka, peers[name], fmt.Sprintf("%s-%d", name, run))
			t.traffic, t.backlog, t.paced = newTraffic(corpus), c.Events, c.Seconds*int(time.Second/pace)
			rig.Progress("%s, run %d of %d", name, run, c.Runs)
			drain, paced, err := t.run(ctx)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", name, err)
			}
			rig.Progress("  %s events/s, %s µs of CPU, p99 %s ms", number(drain[rate]), number(drain["processor"+cpuPerEvent]), number(paced[p99]))
			drains[name], paces[name] = append(drains[name], drain), append(paces[name], paced)
		}
	}
	fmt.Printf("%d cores, %d partitions, runs: %d. Medians; rate, CPU and latency leave out a phase's first fifth.\n",
		runtime.NumCPU(), partitions, c.Runs)
	printPhase(fmt.Sprintf("Drain of %d events", c.Events), c.Peers, drains)
	if c.Seconds > 0 {
		printPhase(fmt.Sprintf("%d s at 1,000 events/s", c.Seconds), c.Peers, paces)
	}
	return drains, paces, nil
}

// warm has the copy peer run unmeasured. The broker compiles its code for small transactions during its first
// minute of them, on the same cores, which would triple the latency of whichever peer came first.
func (c *streamCommand) warm(ctx context.Context, w rig.Workspace, kafka *rig.Kafka, corpus []conversation) error {
	copier, err := c.build(ctx, w, "copy")
	if err != nil || c.Seconds == 0 {
		return err
	}
	rig.Progress("warming the broker up")
	t := newTrial(w, kafka, copier, "warm-up")
	t.traffic, t.backlog, t.paced = newTraffic(corpus), 200_000, int(time.Minute/pace)
	_, _, err = t.run(ctx)
	return err
}
