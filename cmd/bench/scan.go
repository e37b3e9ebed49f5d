//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"

	"weir/internal/devstack/rig"
)

type scanCommand struct {
	Subject subject `embed:""`
	Runs    int     `default:"3" help:"Runs of processor scan; the table gives medians."`
	Sample  int     `default:"2000" help:"Events, spread over the corpus, that the Python peer is timed on; 0 skips it."`
	Stack   bool    `help:"Add a transformer guard and LangChain's trimming to Presidio. Installs PyTorch once."`
}

func (c *scanCommand) Validate() error {
	if c.Runs < 1 || c.Sample < 0 {
		return errors.New("--runs must be at least 1, and --sample at least 0")
	}
	return nil
}

func (c *scanCommand) Run(ctx context.Context) error {
	return c.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		_, err := c.measure(ctx, w, corpus)
		return err
	})
}

// measure prints the table, and returns the CPU seconds an event of Weir and of each Python stage, with scan's
// "start-up" in seconds and the "cores" that it kept busy.
func (c *scanCommand) measure(ctx context.Context, w rig.Workspace, corpus []conversation) (map[string]float64, error) {
	argv, err := c.Subject.commandLine(ctx, w, "scan")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(w.Scratch, "events.jsonl")
	events, err := writeEvents(path, corpus)
	if err != nil {
		return nil, err
	}
	rig.Progress("scanning %d events", events)
	startWall, startCPU, err := c.timeScan(ctx, append(argv, "--text", "Hello."), 1)
	if err != nil {
		return nil, err
	}
	wall, cpu, err := c.timeScan(ctx, append(argv, path), events)
	if err != nil {
		return nil, err
	}
	wall, cpu = wall-startWall, cpu-startCPU
	cost := cpu / float64(events)
	fmt.Printf("scan: start-up %s ms; then %d events in %s s, %s events/s, on %s of %d cores.\n",
		number(startWall*1e3), events, number(wall), number(float64(events)/wall), number(cpu/wall), runtime.NumCPU())

	stages, err := c.timePython(ctx, w, path, events)
	if err != nil {
		return nil, fmt.Errorf("time the Python peer: %w", err)
	}
	stages["weir"], stages["start-up"], stages["cores"] = cost, startWall, cpu/wall
	if c.Stack && c.Sample > 0 {
		stages["stack"] = stages["presidio"] + stages["guard"] + stages["trim"]
	}
	var rows []table.Row
	for _, name := range []string{"weir", "presidio", "guard", "trim", "stack"} {
		if seconds, ok := stages[name]; ok {
			rows = append(rows, table.Row{name, number(seconds * 1e6), number(seconds / cost)})
		}
	}
	printTable(table.Row{"Start-up apart", "CPU, µs/event", "times Weir's"}, rows)
	return stages, nil
}

// writeEvents writes every conversation once, so no cache gains from a repeat.
func writeEvents(path string, corpus []conversation) (events int, err error) {
	var lines []byte
	for session, messages := range corpus {
		for _, message := range messages {
			lines = append(appendEvent(lines, "s-"+strconv.Itoa(session), strconv.Itoa(events), message), '\n')
			events++
		}
	}
	return events, os.WriteFile(path, lines, 0o600)
}

// timeScan returns the median wall and CPU seconds of a command that must print so many records.
func (c *scanCommand) timeScan(ctx context.Context, argv []string, records int) (wall, cpu float64, err error) {
	var walls, cpus []float64
	for range c.Runs {
		var lines lineCounter
		cmd := rig.Command(ctx, argv...)
		cmd.Stdout = &lines
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return 0, 0, fmt.Errorf("run processor scan: %w", err)
		}
		walls = append(walls, time.Since(start).Seconds())
		cpus = append(cpus, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		if int(lines) != records {
			return 0, 0, fmt.Errorf("processor scan printed %d records for %d events", lines, records)
		}
	}
	return median(walls), median(cpus), nil
}

// timePython returns the CPU seconds per event of each stage of the Python peer.
func (c *scanCommand) timePython(ctx context.Context, w rig.Workspace, path string, events int) (map[string]float64, error) {
	stages := map[string]float64{}
	if c.Sample == 0 {
		return stages, nil
	}
	rig.Progress("timing the Python peer")
	dir := filepath.Join(w.Checkout, "bench", "python")
	argv := []string{filepath.Join(dir, "run.sh"), filepath.Join(dir, "speed.py"), path, "--every", strconv.Itoa(max(1, events/c.Sample))}
	if c.Stack {
		argv = append(argv, "--stack")
	}
	report, err := rig.Command(ctx, argv...).Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(report, &stages)
	return stages, err
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
