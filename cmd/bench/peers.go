//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"weir/internal/devstack/rig"
)

// A peer is a processor that can be measured.
type peer struct {
	commandLine func(to route, dir string) []string
	databases   bool
	instances   int
}

func (c *streamCommand) build(ctx context.Context, w rig.Workspace, name string) (peer, error) {
	switch name {
	case "weir", "lean", "weir2", "weir4":
		subject, instances := c.Subject, max(1, map[string]int{"weir2": 2, "weir4": 4}[name])
		if name == "lean" {
			subject.Config = filepath.Join(w.Checkout, "bench", "lean.yaml")
		}
		argv, err := subject.commandLine(ctx, w, "run")
		return peer{commandLine: func(route, string) []string { return argv }, databases: true, instances: instances}, err
	case "copy":
		self, err := os.Executable()
		return peer{instances: 1, commandLine: func(route, string) []string { return []string{self, "copy"} }}, err
	default:
		return buildStreams(ctx, w, c.Streams)
	}
}

func buildStreams(ctx context.Context, w rig.Workspace, settings []string) (peer, error) {
	rig.Progress("building the Kafka Streams peer")
	out := filepath.Join(w.Scratch, "streams")
	mvn := rig.Command(ctx, "mvn", "-q", "-B", "-f", filepath.Join(w.Checkout, "bench", "streams", "pom.xml"), "compile", "-Dout="+out)
	mvn.Stdout = os.Stderr
	if err := mvn.Run(); err != nil {
		return peer{}, fmt.Errorf("build the Kafka Streams peer: %w", err)
	}
	return peer{instances: 1, commandLine: func(to route, dir string) []string {
		return append([]string{
			"java", "-Xmx1g", "-XX:+UseParallelGC",
			"-Djava.io.tmpdir=" + dir, // RocksDB unpacks its library there
			"-cp", out + "/classes:" + out + "/dependency/*", "Guard",
			"bootstrap.servers=" + to.Broker, "application.id=" + to.Group, "state.dir=" + filepath.Join(dir, "state"),
			"in=" + to.Events, "out=" + to.Context, "audit=" + to.Audit,
		}, settings...)
	}}, nil
}
