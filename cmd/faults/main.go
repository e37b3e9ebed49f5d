//go:build linux

// Command faults runs the fault suite: see docs/faults.md.
//
// It is not shipped. It runs inside the checkout, on Linux, and needs Java 17+ and mvn for Apache Kafka.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"weir/internal/devstack/rig"
	"weir/internal/faults"
)

func main() {
	rig.Main("faults", func(ctx context.Context) error {
		var options faults.Options
		kong.Parse(&options, kong.Name("faults"), kong.Vars{"kinds": strings.Join(faults.Kinds(), ",")},
			kong.Description("Hurt real instances by a seeded plan, and check that nothing is lost, repeated or brought back."))
		return faults.Run(ctx, options, os.Stdout)
	})
}
