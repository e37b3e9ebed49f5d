//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"weir/internal/devstack/rig"
)

type soakCommand struct {
	Subject  subject       `embed:""`
	Length   time.Duration `default:"20m" help:"How long the traffic lasts."`
	Sessions int           `default:"1000000" help:"Sessions that start in that time. One in 20 is a whole conversation, and the others its first two messages."`
}

func (c *soakCommand) Validate() error {
	if c.Length < 10*time.Second || c.Sessions < 1 {
		return errors.New("--length must be at least 10s, and --sessions at least 1")
	}
	return nil
}

func (c *soakCommand) Run(ctx context.Context) error {
	return c.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		for i := range corpus {
			if i%20 != 0 {
				corpus[i] = corpus[i][:min(2, len(corpus[i]))]
			}
		}
		dry := newTraffic(corpus)
		for dry.sessions < c.Sessions {
			dry.next()
		}
		return c.Subject.serving(ctx, w, func(ctx context.Context, t trial, r *running) error {
			client, err := t.route.client(kgo.ConsumeTopics(t.route.Context), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
			if err != nil {
				return err
			}
			defer client.Close()
			group, ctx := errgroup.WithContext(ctx)
			group.Go(func() error {
				return newTraffic(corpus).publish(ctx, t.route, dry.events, c.Length/time.Duration(dry.events))
			})
			group.Go(func() error { return c.watchMemory(ctx, r.processes["processor"][0]) })
			group.Go(func() error {
				result, err := (&meter{client: client, running: r, seen: make([]bool, dry.events)}).measure(ctx, dry.events, true)
				if err == nil {
					printPhase(fmt.Sprintf("%d events of %d sessions", dry.events, dry.sessions), []string{"weir"}, map[string][]figures{"weir": {result}})
				}
				return err
			})
			return group.Wait()
		})
	})
}

// watchMemory prints the least and the most resident memory in each tenth of the run.
func (c *soakCommand) watchMemory(ctx context.Context, pid int) error {
	const periods, samples = 10, 100
	tick := time.NewTicker(c.Length / (periods*samples + 1))
	defer tick.Stop()
	var rows []table.Row
	for period := 1; period <= periods; period++ {
		least, most := 1e9, 0.0
		for range samples {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-tick.C:
			}
			now := statusMB(readProc("%d/status", pid), "VmRSS:")
			least, most = min(least, now), max(most, now)
		}
		rows = append(rows, table.Row{c.Length * time.Duration(period) / periods, number(least), number(most)})
		rig.Progress("%v: %s to %s MB", rows[period-1]...)
	}
	printTable(table.Row{"Resident memory until", "least, MB", "most, MB"}, rows)
	return nil
}
