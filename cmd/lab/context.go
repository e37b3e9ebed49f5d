package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/summarize"
	"weir/internal/summarize/tokens"
)

// joined strings conversations together into ones of a length.
func joined(conversations [][]string, length int) (long [][]string) {
	var current []string
	for _, messages := range conversations {
		if current = append(current, messages...); len(current) >= length {
			long, current = append(long, current), nil
		}
	}
	return long
}

func (s scanner) constraints(c *cli, set string) {
	sources := written("constraints/"+set+"/??", labelled)
	s.rates(sources, func(r record) bool { return len(r.Context.Constraints) > 0 })
	// The later messages are task-oriented chat, full of constraints of its own that compete for the room.
	fillers := map[string][][]string{"en": joined(c.conversations("multiwoz"), 150), "zh": joined(c.conversations("crosswoz"), 150)}
	for _, source := range sources {
		rows, filler := withLabel(source.rows, 1), fillers[source.name]
		var conversations [][]string
		for i, r := range rows {
			conversations = append(conversations, slices.Concat([]string{user(r.Text)}, filler[i%len(filler)][:150], []string{user("OK.")}))
		}
		var kept, health, healthKept int
		firsts := s.each(rows)
		for i, r := range s.scan(conversations, false, "--budget", "1500") {
			held := slices.ContainsFunc(firsts[i].Context.Constraints, func(k constraintEntry) bool { return strings.Contains(contextText(r), k.Text) })
			if held {
				kept++
			}
			if rows[i].kind == "health" {
				if health++; held {
					healthKept++
				}
			}
		}
		fmt.Printf("written %-16s in the context after 150 messages %.3f of %d  health %.3f of %d\n", source.name, ratio(kept, len(rows)), len(rows), ratio(healthKept, health), health)
	}
	for _, source := range written("constraints/"+set+"/changes-*", labelled) {
		s.changes(source, nil)
		// A health fact is never retired by accident, and shows that the talk has moved on.
		reply := event.Compose(event.Assistant, "OK.")
		s.changes(source, []string{reply, user("I'm allergic to latex."), reply, user("Thanks."), reply})
	}
}

func contextText(r record) string {
	var texts []string
	for message := range jsontree.Embedded(string(r.Context.Messages)).Children() {
		texts = append(texts, message.Get("content").Text())
	}
	return strings.Join(texts, "\n")
}

// changes scores whether the constraints after two messages are the right ones. One that was never found is wrong.
func (s scanner) changes(source source, between []string) {
	var conversations [][]string
	for _, r := range source.rows {
		earlier, later, _ := strings.Cut(r.Text, " | ")
		conversations = append(conversations, slices.Concat([]string{user(earlier)}, between, []string{user(later)}))
	}
	records, right, n := s.scan(conversations, true), 0, len(between)+2
	for i, r := range source.rows {
		count := func(r record, seq int) (n int) {
			for _, k := range r.Context.Constraints {
				if k.Seq == seq {
					n++
				}
			}
			return n
		}
		stated, left, added := count(records[n*i], 1), count(records[n*i+n-1], 1), count(records[n*i+n-1], n)
		if stated > 0 && map[string]bool{"keep": left == stated && added > 0, "replace": left < stated && added > 0, "withdraw": left < stated}[r.kind] {
			right++
		} else if s.show {
			fmt.Printf("  %s %q: %d stated, %d left, %d added\n", r.kind, r.Text, stated, left, added)
		}
	}
	fmt.Printf("written %-16s resolved rightly %.3f of %d, %d messages apart\n", source.name, ratio(right, len(source.rows)), len(source.rows), n-1)
}

// caching measures what long sessions cost under a provider's prefix cache.
func (s scanner) caching(c *cli) {
	const length, sessionsEach, read, write = 1000, 2, 0.1, 1.25
	var sessions [][]string
	for _, name := range []string{"sgd", "multiwoz", "crosswoz", "kdconv", "mtbench101", "glaive-zh"} {
		long := joined(c.conversations(name), length)
		sessions = append(sessions, long[:min(len(long), sessionsEach)]...)
	}
	window := filepath.Join(must(os.MkdirTemp("", "lab")), "window.yaml")
	defer func() { _ = os.RemoveAll(filepath.Dir(window)) }()
	must(0, os.WriteFile(window, []byte("profiles: {default: {context: {strategy: window}}}"), 0o600))
	encoding, _ := tokens.Get("o200k")
	counter := summarize.Counter{Encoding: encoding}
	for _, run := range [][]string{{"default"}, {"sliding window", "--config", window}, {"full history", "--budget", "200000"}} {
		var total, repeated, contexts int
		for _, messages := range sessions {
			var previous []jsontree.Node
			var sizes []int
			for _, r := range s.scan([][]string{messages}, true, run[1:]...) {
				if r.Context.Tokens == 0 {
					continue
				}
				current, same := slices.Collect(jsontree.Index(string(r.Context.Messages)).Children()), 0
				for ; same < min(len(previous), len(current)) && previous[same].Raw() == current[same].Raw(); same++ {
					repeated += sizes[same]
				}
				sizes = sizes[:same]
				for _, message := range current[same:] {
					sizes = append(sizes, counter.Message(message))
				}
				previous, total, contexts = current, total+r.Context.Tokens, contexts+1
			}
		}
		fmt.Printf("%-16s tokens a context %6d  repeated prefix %.3f  cost after caching %6.0f\n", run[0], total/contexts, ratio(repeated, total),
			(read*float64(repeated)+write*float64(total-repeated))/float64(contexts))
	}
}
