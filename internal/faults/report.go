//go:build linux

package faults

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"
)

// report returns the result as Markdown.
func (s *suite) report(k *checker) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	decisions, records, answered := map[string]int{}, 0, 0
	for _, c := range s.conversations {
		records, answered = records+len(c.receipts), answered+c.answered
		for _, r := range c.receipts {
			decisions[r.decision]++
		}
	}
	line("Seed %d: %d events in %d sessions, %d faults, %d instances on %d cores, %v.", s.Seed, s.events, len(s.conversations),
		len(s.fired), instances, runtime.NumCPU(), time.Since(s.began).Round(time.Second))
	line("%d records: %s.", records, tally(decisions))
	line("Rewinds repeated %d of them, %d sessions were split, and %d restores went over HTTP.", k.repeated.Load(), k.splitSessions.Load(), answered)

	line("\n| Promise | Checked | Violations |\n|---|---|---|")
	for p, unit := range [promises]string{"events", "sessions", "placeholders", "events", "sessions", "exits"} {
		line("| %v | %d %s | %d |", promise(p), s.checked[p], unit, s.broken[p])
	}

	line("\n| Fault | Fired | After the step |\n|---|---|---|")
	for _, kind := range kinds {
		fired, byStep := 0, map[string]int{}
		for _, f := range s.fired {
			if f.kind == kind {
				fired++
				byStep[f.step]++
			}
		}
		if delete(byStep, ""); fired > 0 {
			line("| `%s` | %d | %s |", kind.name, fired, tally(byStep))
		}
	}

	if len(s.restarts)+len(s.takeovers) > 0 {
		line("\n| Sessions resume after | Times | Median | Longest | Target | Over it |\n|---|---|---|---|---|---|")
	}
	recovery := func(after string, times []time.Duration, target time.Duration) {
		if n := len(times); n > 0 {
			slices.Sort(times)
			within, _ := slices.BinarySearch(times, target+1)
			line("| %s | %d | %.1f s | %.1f s | %.0f s | %d |", after, n, times[n/2].Seconds(), times[n-1].Seconds(), target.Seconds(), n-within)
		}
	}
	recovery("A death, with no restart", s.takeovers, 15*time.Second)
	recovery("A restart", s.restarts, 3*time.Second)

	for p, examples := range s.examples {
		if len(examples) > 0 {
			line("\nBroken: %v\n- %s", promise(p), strings.Join(examples, "\n- "))
		}
	}
	return b.String()
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}
