//go:build linux

// Package faults is the fault suite. It publishes seeded traffic to real instances on Apache Kafka, Postgres and
// ClickHouse, hurts them by a seeded plan, and then checks every promise of the delivery guarantee.
//
// The seed fixes the events and the faults, and not their timing. Every server and proxy is the suite's own, on
// loopback. It is not shipped.
package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"weir/internal/devstack"
	"weir/internal/devstack/rig"
)

// Options say what to run.
type Options struct {
	Seed     uint64   `default:"1" help:"Fixes the traffic and the plan of faults."`
	Events   int      `default:"20000" help:"The least number of events. Traffic goes on until the last fault is over."`
	Faults   int      `default:"25" help:"How many faults. 25 is one of each kind, and 37 adds every step of a kill and a stop."`
	Only     []string `enum:"${kinds}" placeholder:"KIND" help:"Use only these kinds: ${enum}."`
	Keep     bool     `help:"Keep the logs and data even if all goes well."`
	Sabotage string   `enum:",fence,replay" default:"" placeholder:"fence|replay" help:"Build the processor without this safeguard, and succeed only if the checker notices."`
}

// Validate refuses options that would check nothing.
func (o *Options) Validate() error {
	if o.Events < 1 || o.Faults < 0 {
		return errors.New("--events must be at least 1, and --faults at least 0")
	}
	return nil
}

// A suite is one run.
type suite struct {
	Options
	rig.Workspace
	*ledger
	verdict
	// abort ends the run without a verdict.
	abort func(error)

	binary  string
	env     []string
	kafka   *rig.Kafka
	stack   *devstack.Stack
	proxies map[string]*proxy
	admin   *kadm.Client
	db      databases
	feed    feed
	reader  reader
	seats   []*seat
	free    chan *seat
	changes int // of the policy

	faults              []fault
	began               time.Time
	restarts, takeovers []time.Duration

	mu        sync.Mutex
	processes []*instance
	fired     []fault
}

// Run writes a report to out. If it fails, it keeps its logs and data, and says where.
func Run(ctx context.Context, options Options, out io.Writer) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s := &suite{Options: options, abort: abort}
	if s.Workspace, err = rig.NewWorkspace(ctx, "faults"); err != nil {
		return err
	}
	defer func() {
		if err == nil && !s.Keep {
			s.Remove()
		} else {
			rig.Progress("the logs and data of seed %d are in %s", s.Seed, s.Scratch)
		}
	}()
	flags := []string{"-tags", "faults"}
	sabotage, sabotaged := sabotages[s.Sabotage]
	if sabotaged {
		overlay, err := sabotage.overlay(s.Workspace)
		if err != nil {
			return err
		}
		if flags = append(flags, "-overlay", overlay); s.Only == nil {
			s.Only = sabotage.faults
		}
	}
	if s.binary, err = s.Build(ctx, flags...); err != nil {
		return err
	}
	s.faults = plan(s.Seed, s.Faults, s.Only)

	var cleanup []func()
	defer func() {
		for _, undo := range slices.Backward(cleanup) {
			undo()
		}
	}()
	k := &checker{verdict: &s.verdict}
	if err = s.setUp(ctx, func(undo func()) { cleanup = append(cleanup, undo) }); err == nil {
		err = s.play(ctx)
	}
	if err == nil {
		rig.Progress("checking")
		k.ledger, k.evidence, k.hash = s.ledger, s.db, s.db.store.Hasher.Hash
		err = k.check(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	if k.splitSessions.Load() > 0 && s.logged("several partitions") == 0 {
		s.fail(behaves, "sessions were split, and no log says so")
	}
	if _, err := io.WriteString(out, s.report(k)); err != nil {
		return err
	}
	switch {
	case sabotaged && s.broken[sabotage.breaks] == 0:
		return fmt.Errorf("the checker did not notice that the %s was gone", s.Sabotage)
	case sabotaged:
		rig.Progress("the checker failed, as it must without the %s safeguard", s.Sabotage)
	case !s.clean():
		return errors.New("promises were broken")
	}
	return nil
}

// play runs the traffic and the faults, lets the instances finish all that is left, and stops them.
func (s *suite) play(ctx context.Context) error {
	var background, sampling sync.WaitGroup
	defer background.Wait()
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	background.Go(func() {
		if err := s.readAll(reading); err != nil {
			s.abort(err)
		}
	})
	published := make(chan struct{})
	sampling.Go(func() { s.restoreSamples(ctx, published) })
	s.began = time.Now()
	background.Go(func() { s.strikeAll(ctx) })
	err := s.publishAll(ctx)
	if close(published); err != nil {
		s.abort(err)
		return err
	}
	sampling.Wait()

	rig.Progress("draining")
	wait := patience
	if s.Sabotage != "" { // which may leave a batch that fails for ever
		wait = 5 * time.Second
	}
	// A system that is stuck has broken a promise, and the checker may be able to say why.
	stuck := drain(ctx, "events", wait, s.backlog)
	if stuck == nil {
		stuck = errors.Join(drain(ctx, "records", wait, s.unreceived), drain(ctx, "audit values", wait, s.unloaded),
			drain(ctx, "duties of erasures", wait, s.db.erasuresLeft))
	}
	if stuck != nil {
		s.fail(behaves, "%v", stuck)
	}
	stopping, cancel := context.WithTimeout(ctx, faultTimeout)
	defer cancel()
	return errors.Join(s.stopAll(stopping), drain(ctx, "records", patience, s.unreceived), s.readBack(ctx))
}
