//go:build linux

package main

import (
	"context"
	"runtime"

	"github.com/jedib0t/go-pretty/v6/table"

	"weir/internal/devstack/rig"
)

type allCommand struct {
	Stream streamCommand `embed:""`
}

func (c *allCommand) Validate() error { return c.Stream.Validate() }

func (c *allCommand) Run(ctx context.Context) error {
	return c.Stream.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		scan, err := (&scanCommand{Subject: c.Stream.Subject, Runs: c.Stream.Runs, Sample: 1000, Stack: true}).measure(ctx, w, corpus)
		if err != nil {
			return err
		}
		drains, paces, err := c.Stream.measure(ctx, w, corpus)
		if err == nil {
			printTargets(scan, drains, paces)
		}
		return err
	})
}

func printTargets(scan map[string]float64, drains, paces map[string][]figures) {
	ratio := func(runs map[string][]figures, row, of, to string) float64 {
		return summarize(runs[of], row) / summarize(runs[to], row)
	}
	var rows []table.Row
	add := func(name string, measured float64, bound string, target float64) {
		verdict := "MISSED"
		if bound == "≥" && measured >= target || bound == "≤" && measured <= target {
			verdict = "met"
		}
		rows = append(rows, table.Row{name, number(measured), bound + " " + number(target), verdict})
	}
	add("Events per CPU second, weir/streams", ratio(drains, efficiency, "weir", "streams"), "≥", 1)
	add("Events per CPU second, weir/Python stack", summarize(drains["weir"], efficiency)*scan["stack"], "≥", 1000)
	add("Drain rate, weir/streams", ratio(drains, rate, "weir", "streams"), "≥", 0.7)
	add("Events per CPU second, lean/streams", ratio(drains, efficiency, "lean", "streams"), "≥", 2)
	add("p99, weir/streams", ratio(paces, p99, "weir", "streams"), "≤", 0.25)
	add("p99, weir/copy", ratio(paces, p99, "weir", "copy"), "≤", 2)
	add("CPU an event, Presidio/scan", scan["presidio"]/scan["weir"], "≥", 300)
	add("Share of the cores that scan keeps busy", scan["cores"]/float64(runtime.NumCPU()), "≥", 0.9)
	add("Peak resident memory, weir/streams", ratio(drains, "processor"+peakMemory, "weir", "streams"), "≤", 0.5)
	add("Start-up of run, ms", summarize(drains["weir"], startUp), "≤", 1000)
	add("Start-up of scan, ms", scan["start-up"]*1000, "≤", 150)
	printTable(table.Row{"Target", "measured", "wanted", ""}, rows)
}
