package main

import (
	"fmt"
	"slices"
	"strings"

	"weir/internal/event"
)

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
