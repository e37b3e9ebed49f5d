package main

import (
	"context"
	"errors"

	"weir/internal/audit"
	"weir/internal/config"
)

type auditCommand struct {
	Query auditQuery `cmd:"" help:"Run a read-only query on ClickHouse."`
}

type auditQuery struct {
	SQL string `arg:"" help:"For example: SELECT decision, count() FROM audit_events GROUP BY decision"`
}

func (q *auditQuery) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedClickHouse)
	if err != nil {
		return err
	}
	trail, err := audit.Open(settings.ClickHouse.Options)
	if err != nil {
		return err
	}
	defer trail.Close()
	out := newPrinter()
	return errors.Join(trail.Query(ctx, q.SQL, out.row), out.Close())
}
