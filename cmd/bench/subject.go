//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"

	"weir/internal/devstack/rig"
)

// subject holds the flags that say what is measured, and on which traffic.
type subject struct {
	Corpus    string `default:"../shared/corpus" type:"path" help:"Folder that holds conversations/*.jsonl.gz."`
	Config    string `type:"existingfile" placeholder:"FILE" help:"Config file for the processor."`
	Processor string `type:"existingfile" placeholder:"FILE" help:"Measure this binary instead of building ./cmd/processor."`
}

// commandLine returns the processor's command line for a subcommand, building the binary unless one was given.
func (s subject) commandLine(ctx context.Context, w rig.Workspace, subcommand string) ([]string, error) {
	argv := []string{s.Processor, subcommand}
	if s.Config != "" {
		argv = append(argv, "--config", s.Config)
	}
	if s.Processor != "" {
		return argv, nil
	}
	argv[0] = filepath.Join(w.Scratch, "processor")
	if _, err := os.Stat(argv[0]); err == nil {
		return argv, nil
	}
	_, err := w.Build(ctx)
	return argv, err
}

// within calls work with the corpus and a new rig.Workspace.
func (s subject) within(ctx context.Context, work func(rig.Workspace, []conversation) error) error {
	corpus, err := readCorpus(s.Corpus)
	if err != nil {
		return err
	}
	w, err := rig.NewWorkspace(ctx, "bench")
	if err != nil {
		return err
	}
	defer w.Remove()
	return work(w, corpus)
}

// serving calls work with one instance of Weir that runs on Apache Kafka.
func (s subject) serving(ctx context.Context, w rig.Workspace, work func(context.Context, trial, *running) error) error {
	weir, err := (&streamCommand{Subject: s}).build(ctx, w, "weir")
	if err != nil {
		return err
	}
	kafka, err := startBroker(ctx, w)
	if err != nil {
		return err
	}
	defer kafka.Stop()
	t := newTrial(w, kafka, weir, "weir")
	return t.with(ctx, func(ctx context.Context, r *running) error { return work(ctx, t, r) })
}

func startBroker(ctx context.Context, w rig.Workspace) (*rig.Kafka, error) {
	rig.Progress("starting Apache Kafka")
	kafka, err := w.NewKafka()
	if err != nil {
		return nil, err
	}
	return kafka, kafka.Start(ctx, "log.segment.delete.delay.ms=0")
}
