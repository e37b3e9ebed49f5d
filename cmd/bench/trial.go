//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"weir/internal/devstack/rig"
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

func newTrial(w rig.Workspace, kafka *rig.Kafka, p peer, name string) trial {
	return trial{peer: p, route: newRoute(kafka.Addr, name), dir: filepath.Join(w.Scratch, name), brokerPID: kafka.PID}
}

func (t trial) run(ctx context.Context) (drain, paced figures, err error) {
	if err := t.route.resetTopics(ctx); err != nil {
		return nil, nil, err
	}
	if err := t.traffic.publish(ctx, t.route, t.backlog, 0); err != nil {
		return nil, nil, fmt.Errorf("publish the backlog: %w", err)
	}
	err = t.with(ctx, func(ctx context.Context, r *running) (err error) {
		if drain, paced, err = t.measure(ctx, r); err == nil && r.startUp > 0 {
			drain[startUp] = float64(r.startUp.Milliseconds())
		}
		return err
	})
	return drain, paced, err
}

func (t trial) measure(ctx context.Context, r *running) (drain, paced figures, err error) {
	client, err := t.route.client(kgo.ConsumeTopics(t.route.Context), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return nil, nil, err
	}
	defer client.Close()
	m := meter{client: client, running: r, seen: make([]bool, t.backlog+t.paced)}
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
