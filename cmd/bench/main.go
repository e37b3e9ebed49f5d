//go:build linux

// Command bench measures Weir beside its peers in one run, since only ratios carry over between machines.
//
// It is not shipped. It runs inside the checkout, and only on Linux, because it reads /proc.
// The Java and Python peers are in bench/.
package main

import (
	"context"

	"github.com/alecthomas/kong"

	"weir/internal/devstack/rig"
)

func main() { rig.Main("bench", run) }

func run(ctx context.Context) error {
	var cli struct {
		All      allCommand      `cmd:"" help:"Run scan and stream with every peer, and print each target."`
		Stream   streamCommand   `cmd:"" help:"Compare throughput, latency, CPU and memory on Apache Kafka. Needs Java 17+ and mvn."`
		Scan     scanCommand     `cmd:"" help:"Compare the CPU cost of processor scan with Presidio's. Needs python3 and micromamba."`
		Soak     soakCommand     `cmd:"" help:"Watch resident memory while a million sessions pass."`
		Shapes   shapesCommand   `cmd:"" help:"Compare the cost a byte of awkward inputs with the usual, through each interface."`
		Sessions sessionsCommand `cmd:"" help:"Time each HTTP request on short and long sessions."`
		Audit    auditCommand    `cmd:"" help:"Time the audit questions on 10 million rows."`
		Copy     copyCommand     `cmd:"" hidden:""`
	}
	return kong.Parse(&cli, kong.Name("bench"), kong.BindTo(ctx, (*context.Context)(nil))).Run()
}
