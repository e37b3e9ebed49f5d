//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// figures are the results of one phase of one run, by the name of their row.
type figures map[string]float64

const (
	rate       = "events/s"
	efficiency = "events per processor CPU second"
	p50        = "p50 publish to record, ms"
	p99        = "p99 publish to record, ms"
	recordSize = "mean record, bytes"
	startUp    = "start to ready, ms"
	auditDelay = "last record to last audit row, s"
	repeats    = "repeats, worst run"
	otherLoad  = "other processes, cores, worst run"

	// These follow the name of a process or a decision.
	cpuPerEvent = " CPU, µs/event"
	peakMemory  = " peak resident, MB"
	share       = ", % of records"
)

func rowNames() []string {
	names := []string{rate, efficiency, p50, p99}
	for _, suffix := range []string{cpuPerEvent, peakMemory} {
		for _, process := range []string{"processor", "broker", "postgres", "clickhouse", "driver", "machine"} {
			names = append(names, process+suffix)
		}
	}
	names = append(names, startUp, auditDelay, recordSize)
	for _, decision := range []string{"allow", "sanitize", "review", "block", "reject", "duplicate"} {
		names = append(names, decision+share)
	}
	return append(names, repeats, otherLoad)
}

// printPhase prints a column for each peer, then the ratios that the targets are stated in.
func printPhase(title string, peers []string, runs map[string][]figures) {
	var ratios [][2]string
	header := table.Row{title}
	for _, peer := range peers {
		header = append(header, peer)
	}
	for _, pair := range [][2]string{{"weir", "streams"}, {"lean", "streams"}, {"weir", "copy"}} {
		if slices.Contains(peers, pair[0]) && slices.Contains(peers, pair[1]) {
			ratios, header = append(ratios, pair), append(header, pair[0]+"/"+pair[1])
		}
	}
	var rows []table.Row
	for _, name := range rowNames() {
		row, measured := table.Row{name}, false
		for _, peer := range peers {
			value := summarize(runs[peer], name)
			row, measured = append(row, number(value)), measured || !math.IsNaN(value)
		}
		for _, pair := range ratios {
			if name != repeats && name != otherLoad {
				row = append(row, number(summarize(runs[pair[0]], name)/summarize(runs[pair[1]], name)))
			}
		}
		if measured {
			rows = append(rows, row)
		}
	}
	printTable(header, rows)
}

// summarize returns a row's median, or NaN when no run has it. Faults take the worst run, since a median would hide them.
func summarize(runs []figures, name string) float64 {
	var values []float64
	for _, run := range runs {
		if value, ok := run[name]; ok {
			values = append(values, value)
		}
	}
	switch {
	case len(values) == 0:
		return math.NaN()
	case name == repeats || name == otherLoad:
		return slices.Max(values)
	}
	return median(values)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func number(value float64) string {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return "-"
	case value >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func printTable(header table.Row, rows []table.Row) {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	var columns []table.ColumnConfig
	for n := 2; n <= len(header); n++ {
		columns = append(columns, table.ColumnConfig{Number: n, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	t.AppendHeader(header)
	t.AppendRows(rows)
	fmt.Println(t.Render())
}
