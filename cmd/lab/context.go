package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

func contextText(r record) string {
	var texts []string
	for message := range jsontree.Embedded(string(r.Context.Messages)).Children() {
		texts = append(texts, message.Get("content").Text())
	}
	return strings.Join(texts, "\n")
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
