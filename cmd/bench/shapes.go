//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/devstack/rig"
)

type shapesCommand struct {
	Subject subject `embed:""`
	Only    string  `placeholder:"REGEXP" help:"Time only the inputs whose names match."`
	Worst   int     `default:"8" help:"How many of scan's worst inputs also go through the stream, HTTP and replay; 0 needs no servers."`
	Keep    string  `type:"existingdir" placeholder:"DIR" help:"Leave the inputs here, to profile them."`
}

// A timed input has its CPU nanoseconds a byte, by interface.
type timed struct {
	input
	path string
	cost map[string]float64
}

var interfaces = []string{"scan", "stream", "HTTP scan", "replay"}

func (c *shapesCommand) Run(ctx context.Context) error {
	only, err := regexp.Compile(c.Only)
	if err != nil {
		return err
	}
	return c.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		all, err := c.scanAll(ctx, w, corpus, only)
		if err != nil {
			return err
		}
		slices.SortStableFunc(all[1:], func(a, b timed) int { return cmp.Compare(b.cost["scan"], a.cost["scan"]) })
		if c.Worst > 0 {
			err = c.Subject.serving(ctx, w, func(ctx context.Context, t trial, r *running) error {
				for i, in := range all {
					if i <= c.Worst || bytes.Contains(in.lines[:40], []byte("turns")) {
						if err := c.serve(ctx, w, t.route, r, in); err != nil {
							return fmt.Errorf("%s: %w", in.name, err)
						}
					}
				}
				return nil
			})
		}
		printShapes(all)
		return err
	})
}

func (c *shapesCommand) scanAll(ctx context.Context, w rig.Workspace, corpus []conversation, only *regexp.Regexp) (all []timed, err error) {
	scan := func(in input) {
		if err == nil && (all == nil || only.MatchString(in.name)) {
			t := timed{in, filepath.Join(cmp.Or(c.Keep, w.Scratch), in.name+".jsonl"), map[string]float64{}}
			if err = os.WriteFile(t.path, in.lines, 0o600); err == nil {
				t.cost["scan"], err = c.timeCommand(ctx, w, t, "scan")
			}
			all = append(all, t)
		}
	}
	rig.Progress("scanning")
	scan(chat(corpus, "usual", 40_000, 0))
	for _, turns := range []int{100, 1000, 10_000} {
		scan(chat(corpus, fmt.Sprint(turns, " turns a session "), 10_000, turns))
	}
	for _, f := range fillings(corpus) {
		for _, carrier := range carriers {
			for _, size := range []int{30, 300, 3000, 1 << 20} {
				scan(shaped(f, carrier, size, 1<<20))
			}
		}
	}
	return all, err
}

// timeCommand returns the CPU nanoseconds a byte of a command on a file, less those that it takes on one short event.
func (c *shapesCommand) timeCommand(ctx context.Context, w rig.Workspace, in timed, name string, flags ...string) (float64, error) {
	argv, err := c.Subject.commandLine(ctx, w, name)
	short := filepath.Join(w.Scratch, "short.jsonl")
	err = cmp.Or(err, os.WriteFile(short, appendEvent(nil, "s", "e", object("role", "user", "content", "Hello there, how are you?")), 0o600))
	var cpu [2]time.Duration
	for i, path := range []string{short, in.path} {
		cmd := rig.Command(ctx, slices.Concat(argv, flags, []string{path})...)
		if cmd.Stderr = nil; err == nil {
			if err = cmd.Run(); err == nil {
				cpu[i] = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
		}
	}
	return float64(cpu[1]-cpu[0]) / float64(len(in.lines)), err
}

// serve times an input through the interfaces other than scan.
func (c *shapesCommand) serve(ctx context.Context, w rig.Workspace, to route, r *running, in timed) (err error) {
	rig.Progress("serving %s", in.name)
	candidate := filepath.Join(w.Checkout, "bench", "lean.yaml")
	if in.cost["replay"], err = c.timeCommand(ctx, w, in, "replay", "--config", candidate); err != nil {
		return err
	}
	service := func(work func() error) (float64, error) {
		before := takeSnapshot().familyCPU(r.processes["processor"]...)
		err := work()
		return float64(takeSnapshot().familyCPU(r.processes["processor"]...)-before) / float64(len(in.lines)), err
	}
	if in.cost["stream"], err = service(func() error { return to.pass(ctx, in.input) }); err != nil || bytes.Contains(in.lines[:40], []byte("turns")) {
		return err
	}
	in.cost["HTTP scan"], err = service(func() error {
		for _, body := range in.conversations() {
			if _, err := r.call(ctx, http.MethodPost, "/v1/scan", body); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// conversations returns the input as a {"messages": [...]} for each session.
func (in input) conversations() (bodies [][]byte) {
	var last []byte
	for line := range bytes.Lines(in.lines) {
		if session, n := field(line, `"session_id"`), len(bodies)-1; bytes.Equal(session, last) {
			bodies[n] = append(append(append(bodies[n][:len(bodies[n])-2], ','), line...), "]}"...)
		} else {
			last, bodies = session, append(bodies, slices.Concat([]byte(`{"messages":[`), line, []byte("]}")))
		}
	}
	return bodies
}

// pass publishes an input and waits for its records.
func (r route) pass(ctx context.Context, in input) error {
	client, err := r.client(kgo.DefaultProduceTopic(r.Events), kgo.ProducerBatchMaxBytes(4<<20), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, r.Context)
	if err != nil {
		return err
	}
	client.AddConsumePartitions(ends.KOffsets())
	var records []*kgo.Record
	for line := range bytes.Lines(in.lines) {
		records = append(records, &kgo.Record{Key: field(line, `"session_id"`), Value: line})
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = client.ProduceSync(ctx, records...).FirstErr()
	for left := in.events; err == nil && left > 0; {
		fetches := client.PollFetches(ctx)
		left, err = left-fetches.NumRecords(), fetches.Err()
	}
	return err
}

func printShapes(all []timed) {
	header, first := table.Row{"CPU a byte, in multiples of the usual"}, table.Row{"usual, ns a byte"}
	for _, name := range interfaces {
		header, first = append(header, name), append(first, number(cmp.Or(all[0].cost[name], math.NaN())))
	}
	rows := []table.Row{first}
	for _, in := range all[1:] {
		row := table.Row{in.name}
		for _, name := range interfaces {
			row = append(row, number(cmp.Or(in.cost[name], math.NaN())/all[0].cost[name]))
		}
		rows = append(rows, row)
	}
	printTable(header, rows)
}
