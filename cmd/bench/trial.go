//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"weir/internal/devstack"
)

// pace is the time between events in the paced phase.
const pace = time.Millisecond

// A trial is one run of one peer, on new topics and databases. The same process
// drains a backlog and then takes paced traffic, so that latency is measured warm.
type trial struct {
	peer           peer
	route          route
	dir            string
	brokerPID      int
	traffic        *traffic
	backlog, paced int // events
}

func (t trial) run(ctx context.Context) (drain, paced figures, err error) {
	if err := os.Mkdir(t.dir, 0o700); err != nil {
		return nil, nil, err
	}
	if err := t.route.resetTopics(ctx); err != nil {
		return nil, nil, err
	}
	if err := t.traffic.publish(ctx, t.route, t.backlog, 0); err != nil {
		return nil, nil, fmt.Errorf("publish the backlog: %w", err)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	processes := map[string]int{"broker": t.brokerPID}
	var env []string
	if t.peer.databases {
		stack, err := devstack.Start(ctx, devstack.Options{Brokers: t.route.Broker, Ephemeral: true, Progress: os.Stderr})
		if err != nil {
			return nil, nil, err
		}
		defer func() { _ = stack.Close() }() // the figures stand, however the databases end
		if err := watch(ctx, stack, processes, fail); err != nil {
			return nil, nil, err
		}
		env = stack.Env()
	}
	pid, stop, err := serve(ctx, t.dir, t.peer.commandLine(t.route, t.dir), append(env, t.route.env()...), fail)
	if err != nil {
		return nil, nil, err
	}
	defer stop()
	processes["processor"] = pid
	drain, paced, err = t.measure(ctx, processes)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return drain, paced, err
}

// watch adds the databases to processes, and fails the trial if one dies.
func watch(ctx context.Context, stack *devstack.Stack, processes map[string]int, fail func(error)) (err error) {
	go func() {
		select {
		case err := <-stack.Failed():
			fail(err)
		case <-ctx.Done():
		}
	}()
	now := takeSnapshot()
	for _, server := range []devstack.Server{devstack.Postgres, devstack.ClickHouse} {
		if processes[server.String()], err = now.childNamed("weir-" + server.String()); err != nil {
			return err
		}
	}
	return nil
}

func (t trial) measure(ctx context.Context, processes map[string]int) (drain, paced figures, err error) {
	client, err := t.route.client(kgo.ConsumeTopics(t.route.Context), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return nil, nil, err
	}
	defer client.Close()
	m := meter{client: client, processes: processes, seen: make([]bool, t.backlog+t.paced)}
	if drain, err = m.measure(ctx, t.backlog, false); err != nil || t.paced == 0 {
		return drain, nil, err
	}
	// The backlog leaves gigabytes unwritten, and writing them would stall the disk in the next phase.
	syscall.Sync()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.traffic.publish(ctx, t.route, t.paced, pace) })
	group.Go(func() (err error) {
		paced, err = m.measure(ctx, t.paced, true)
		return err
	})
	err = group.Wait()
	return drain, paced, err
}
