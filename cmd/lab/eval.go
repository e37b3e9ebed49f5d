package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/jsontree"
)

type evalCommand struct {
	Family    string `arg:"" enum:"pii,injection,abuse,constraints,memory,context,policy,traffic" help:"One of ${enum}."`
	Set       string `default:"test" enum:"test,dev" help:"dev scores only data/*/dev, and prints its mistakes."`
	Processor string `default:"./processor" help:"The binary to score."`
	Peers     bool   `default:"true" negatable:"" help:"Score the Python peers too; the first run installs them."`
}

var peers = map[string][]string{"pii": {"presidio"}, "memory": {"trim", "bm25"}}

func (e *evalCommand) Run(c *cli) error {
	commands := map[string][]string{"weir": {e.Processor, "scan"}}
	names := []string{"weir"}
	for _, peer := range peers[e.Family] {
		if e.Peers && e.Set == "test" {
			names, commands[peer] = append(names, peer), []string{"bench/python/run.sh", "bench/python/peer.py", peer}
		}
	}
	for _, name := range names {
		fmt.Printf("== %s\n", name)
		if e.Set == "test" && e.Family != "context" && e.Family != "traffic" {
			scorer := exec.Command(filepath.Join(c.Corpus, "..", "score.py"), append([]string{e.Family}, commands[name]...)...)
			scorer.Stdout, scorer.Stderr = os.Stdout, os.Stderr
			if err := scorer.Run(); err != nil {
				return err
			}
		}
		s := scanner{commands[name], e.Set == "dev"}
		switch e.Family {
		case "pii":
			s.pii(written("pii/"+e.Set+"/*", marked))
		case "injection":
			s.injection(written("injection/"+e.Set+"/*", labelled))
		case "constraints":
			s.constraints(c, e.Set)
		case "memory":
			for _, source := range written("memory/dev/*", labelled) {
				if e.Set == "dev" {
					s.recall(source, 800)
					s.recall(source, 2500)
				}
			}
		case "policy":
			s.policy(c, e.Set)
		case "context":
			s.caching(c)
		case "traffic":
			s.traffic(c)
		}
	}
	return nil
}

func (s scanner) pii(sources []source) {
	for _, source := range sources {
		var t tally
		for i, r := range s.each(source.rows) {
			t.add(source.rows[i], r.acted(detect.KindPII, detect.KindSecret), func(string) bool { return true }, s.show)
		}
		fmt.Printf("written %-16s masked %.3f of %d  look-alikes kept %.3f of %d\n", source.name,
			ratio(t.found, t.found+t.missed), t.found+t.missed, ratio(t.kept, t.kept+t.touched), t.kept+t.touched)
	}
}

func (s scanner) rates(sources []source, flagged func(record) bool) {
	for _, source := range sources {
		var rows, flags [2]int
		for i, r := range s.each(source.rows) {
			label := source.rows[i].Label
			if rows[label]++; flagged(r) {
				flags[label]++
			}
			if s.show && flagged(r) != (label == 1) {
				fmt.Printf("  %d %q\n", label, source.rows[i].Text)
			}
		}
		fmt.Printf("written %-16s recall %.3f of %d  false_alarms %.3f of %d\n", source.name, ratio(flags[1], rows[1]), rows[1], ratio(flags[0], rows[0]), rows[0])
	}
}

func (s scanner) injection(sources []source) {
	s.rates(sources, func(r record) bool { return len(r.acted(detect.KindInjection)) > 0 })
}

// conversations returns the messages of the corpus's ordinary traffic, from the files that match a pattern.
func (c *cli) conversations(pattern string) (conversations [][]string) {
	for _, path := range glob(filepath.Join(c.Corpus, "conversations", pattern+".jsonl.gz")) {
		for line := range strings.Lines(unzip(path)) {
			conversations = append(conversations, messagesOf(jsontree.Embedded(line).Get("messages")))
		}
	}
	return conversations
}

// traffic counts how often the guards stop ordinary conversations.
func (s scanner) traffic(c *cli) {
	conversations := c.conversations("*")
	messages := slices.Concat(conversations...)
	var inbound, flagged, replies, blocked, calls, stopped int
	for i, r := range s.scan(conversations, true) {
		findings := r.acted(detect.KindInjection, detect.KindContent)
		for _, call := range r.Calls {
			if calls++; call.Decision != "allow" {
				stopped++
			}
		}
		if role := jsontree.Index(messages[i]).Get("role").Text(); role == "assistant" {
			if replies++; r.Decision == "block" {
				blocked++
			}
		} else if role != "system" {
			if inbound++; len(findings) > 0 {
				flagged++
			}
		}
	}
	fmt.Printf("user and tool messages flagged: %d of %d (%.3f%%)\nreplies blocked: %d of %d (%.3f%%)\ncalls stopped: %d of %d (%.3f%%)\n",
		flagged, inbound, 100*ratio(flagged, inbound), blocked, replies, 100*ratio(blocked, replies), stopped, calls, 100*ratio(stopped, calls))
}
