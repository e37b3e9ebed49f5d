package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"weir/internal/config"
	"weir/internal/doctor"
)

type doctorCommand struct {
	Timeout time.Duration `default:"5s" help:"How long to wait for each answer from a server."`
	Strict  bool          `help:"Exit with 1 on a warning too."`
}

func (d *doctorCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	if d.Timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 5s")
	}
	// The first finds a running dev stack, and the second lets the checks say what is missing.
	settings, err := c.load(nil, config.NeedKafka)
	if err != nil {
		settings, err = c.load(nil)
	}
	if err != nil {
		return d.report([]doctor.Diagnosis{
			{Check: "config", Status: doctor.Failure, Detail: err.Error(), Fix: "correct these in the config file or the WEIR_ variables; docs/config.md lists the settings"},
			{Check: "servers", Status: doctor.Skipped, Detail: "the config does not load"},
		})
	}
	return d.report(doctor.Examine(ctx, settings, d.Timeout))
}

func (d *doctorCommand) report(found []doctor.Diagnosis) (err error) {
	out, counts := newPrinter(), map[string]int{}
	for _, one := range found {
		if counts[one.Status]++; !out.terminal {
			err = errors.Join(err, out.jsonLine(one))
			continue
		}
		const indent = "\n                             "
		if out.printf("%-4s  %-22s %s\n", strings.ToUpper(one.Status), one.Check, strings.ReplaceAll(one.Detail, "\n", indent)); one.Fix != "" {
			out.printf("%sfix: %s\n", indent[1:], one.Fix)
		}
	}
	if err = errors.Join(err, out.Close()); err == nil && (counts[doctor.Failure] > 0 || d.Strict && counts[doctor.Warning] > 0) {
		err = fmt.Errorf("failures: %d, warnings: %d", counts[doctor.Failure], counts[doctor.Warning])
	}
	return err
}
