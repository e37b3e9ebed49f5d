//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// subject holds the flags that say what is measured, and on which traffic.
type subject struct {
	Corpus    string `default:"../shared/corpus" type:"path" help:"Folder that holds conversations/*.jsonl.gz."`
	Config    string `type:"existingfile" placeholder:"FILE" help:"Config file for the processor."`
	Processor string `type:"existingfile" placeholder:"FILE" help:"Measure this binary instead of building ./cmd/processor."`
}

// commandLine returns the processor's command line for a subcommand, building the binary unless one was given.
func (s subject) commandLine(ctx context.Context, w workspace, subcommand string) ([]string, error) {
	argv := []string{s.Processor, subcommand}
	if s.Config != "" {
		argv = append(argv, "--config", s.Config)
	}
	if s.Processor != "" {
		return argv, nil
	}
	argv[0] = filepath.Join(w.scratch, "processor")
	if _, err := os.Stat(argv[0]); err == nil {
		return argv, nil
	}
	progress("building the processor")
	if err := command(ctx, "go", "-C", w.checkout, "build", "-o", argv[0], "./cmd/processor").Run(); err != nil {
		return nil, fmt.Errorf("build the processor: %w", err)
	}
	return argv, nil
}

// within calls work with the corpus and a new workspace.
func (s subject) within(ctx context.Context, work func(workspace, []conversation) error) error {
	corpus, err := readCorpus(s.Corpus)
	if err != nil {
		return err
	}
	w, err := newWorkspace(ctx)
	if err != nil {
		return err
	}
	defer w.remove()
	return work(w, corpus)
}

// serving calls work with one instance of Weir that runs on Apache Kafka.
func (s subject) serving(ctx context.Context, w workspace, work func(context.Context, trial, *running) error) error {
	weir, err := (&streamCommand{Subject: s}).build(ctx, w, "weir")
	if err != nil {
		return err
	}
	kafka, err := startBroker(ctx, w)
	if err != nil {
		return err
	}
	defer kafka.stop()
	t := newTrial(w, kafka, weir, "weir")
	return t.with(ctx, func(ctx context.Context, r *running) error { return work(ctx, t, r) })
}

// A workspace is the checkout, and a temporary folder for all that a benchmark writes.
type workspace struct{ checkout, scratch string }

func newWorkspace(ctx context.Context) (workspace, error) {
	module, err := command(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "weir").Output()
	if err != nil {
		return workspace{}, fmt.Errorf("find the checkout, which must hold the working directory: %w", err)
	}
	scratch, err := os.MkdirTemp("", "weir-bench-")
	return workspace{checkout: strings.TrimSpace(string(module)), scratch: scratch}, err
}

func (w workspace) remove() {
	if err := os.RemoveAll(w.scratch); err != nil {
		progress("%v", err)
	}
}

// progress writes to stderr, so that stdout holds only the tables.
func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
