package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"weir/internal/event"
)

// recall scores, as the corpus's scorer does, the share of each question's evidence that is in its context.
func (s scanner) recall(source source, budget int) {
	var history []string
	var conversations [][]string
	var evidence [][]string
	for _, r := range source.rows {
		switch r.kind {
		case "u":
			history = append(history, user(r.Text))
		case "a":
			history = append(history, event.Compose(event.Assistant, r.Text))
		default:
			lines, question, _ := strings.Cut(r.Text, " ")
			conversations, evidence = append(conversations, slices.Concat(history, []string{user(question)})), append(evidence, strings.Split(lines, ","))
		}
	}
	records, kept := s.scan(conversations, true, "--budget", strconv.Itoa(budget)), 0.0
	for i, lines := range evidence {
		own := records[i*(len(history)+1):]
		context := contextText(own[len(history)])
		for _, line := range lines {
			if strings.Contains(context, own[must(strconv.Atoi(line))-1].Message.Content) {
				kept += 1 / float64(len(lines))
			} else if s.show {
				fmt.Printf("  %s\n    %s\n", conversations[i][len(history)], history[must(strconv.Atoi(line))-1])
			}
		}
	}
	fmt.Printf("written %-16s kept %.3f of %d  budget %d\n", source.name, kept/float64(len(evidence)), len(evidence), budget)
}
