package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/replay"
)

// replayed says what a replay compared.
type replayed struct {
	Kind       string `json:"kind"`
	Source     string `json:"source"`
	Baseline   string `json:"baseline"`
	Candidate  string `json:"candidate"`
	Tombstones bool   `json:"tombstones"`
}

type replayPrinter struct {
	*printer
	quiet bool
}

func (p *printer) jsonLine(value any) error {
	line, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = p.Write(append(line, '\n'))
	}
	return err
}

func (p *replayPrinter) difference(d replay.Difference) error {
	if p.quiet {
		return nil
	} else if !p.terminal {
		return p.jsonLine(d)
	}
	name, place, decision := d.SessionID, fmt.Sprint("line ", d.Line), strings.ToUpper(string(d.To.Decision))
	if d.Tenant != "" {
		name = d.Tenant + "/" + name
	}
	if at := d.Position; at != nil {
		place = fmt.Sprintf("%s, partition %d, offset %d", at.Time.Format(time.RFC3339), at.Partition, at.Offset)
	}
	if d.From.Decision != d.To.Decision {
		decision = strings.ToUpper(string(d.From.Decision)) + " -> " + decision
	}
	p.printf("%s #%d  %s  (%s)\n", name, d.Seq, decision, strings.TrimPrefix(d.Role+", "+place, ", "))
	if d.From.Error != d.To.Error {
		p.field("error", cmp.Or(d.From.Error, "none")+" -> "+cmp.Or(d.To.Error, "none"))
	}
	without := func(rules, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return slices.Contains(others, rule) }), ", ")
	}
	p.field("now acts", without(d.To.Rules, d.From.Rules))
	p.field("no longer", without(d.From.Rules, d.To.Rules))
	calls := d.To.Calls
	if len(calls) == 0 {
		calls = d.From.Calls
	}
	for i, call := range calls {
		if from, to := replay.CallAt(d.From.Calls, i), replay.CallAt(d.To.Calls, i); from != to {
			p.field("call", fmt.Sprintf("%s: %s -> %s (%s)", call.Name, from, to, call.Reason))
		}
	}
	if slices.Contains(d.Changed, "masking") {
		p.field("masking", "the stored text would differ")
	}
	return p.Flush()
}

func (p *replayPrinter) summary(about replayed, s replay.Summary) error {
	if about.Kind = "summary"; !p.terminal {
		return p.jsonLine(struct {
			replayed
			replay.Summary
		}{about, s})
	}
	if s.Different > 0 && !p.quiet {
		p.printf("\n")
	}
	p.printf("%d of %d events differ\n", s.Different, s.Compared)
	p.field("source", about.Source)
	p.field("baseline", about.Baseline)
	p.field("candidate", "policy "+about.Candidate)
	p.field("decisions", tally(s.Decisions))
	p.field("tool calls", tally(s.Calls))
	var rules []string
	for _, rule := range slices.Sorted(maps.Keys(s.Rules)) {
		rules = append(rules, fmt.Sprintf("%s: %d more, %d fewer", rule, s.Rules[rule].Added, s.Rules[rule].Removed))
	}
	p.field("rules", strings.Join(rules, "\n"))
	p.field("masking", tally(map[string]int{"messages": s.Masking}))
	p.field("rejected", tally(map[string]int{"on both sides": s.Rejected}))
	p.field("first", s.FirstReject)
	p.field("left out", tally(map[string]int{"erased": s.Erased, "expired": s.Expired, "not processed yet": int(s.Pending)}))
	if !about.Tombstones {
		p.field("erasures", "not checked, for want of Postgres")
	}
	return nil
}

func tally(counts map[string]int) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 0 {
			lines = append(lines, fmt.Sprintf("%s: %d", name, counts[name]))
		}
	}
	return strings.Join(lines, "\n")
}
