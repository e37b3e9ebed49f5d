package main

import (
	"context"
	"errors"

	"weir/internal/config"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// A sessionFlags names the session that a command is about.
type sessionFlags struct {
	Session string `required:"" help:"The session's ID."`
	Tenant  string `help:"The session's tenant."`
}

func (f sessionFlags) id() session.ID { return session.ID{Tenant: f.Tenant, Session: f.Session} }

// control changes a session as everything else does, through the stream, so that it has one order and one trail.
func (f sessionFlags) control(ctx context.Context, c *cli, kind, members string) error {
	settings, db, err := c.unlock(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	partition, err := db.PartitionOf(ctx, f.id()) // also keeps a mistyped ID from opening a session
	if err != nil {
		return err
	}
	link, err := connect(ctx, settings)
	if err != nil {
		return err
	}
	defer link.Close()
	record, err := link.exchange(ctx, db, f.Session, partition, `"tenant":`+jsontree.Quote(f.Tenant)+`,"control":"`+kind+`"`+members)
	if err != nil {
		return err
	} else if problem := record.Get("error"); problem.Set() {
		return errors.New(problem.Get("message").Text())
	} else if record.Get("decision").Text() == string(session.Block) {
		return errors.New("the session refused it: " + record.Get("findings").Raw())
	}
	out := newPrinter()
	out.record([]byte(record.Raw()))
	return out.Close()
}

type resetRiskCommand struct{ sessionFlags }

func (r *resetRiskCommand) Run(ctx context.Context, c *cli) error {
	return r.control(ctx, c, event.ResetRisk, "")
}

type constraintsCommand struct {
	List   listConstraints  `cmd:"" help:"List a session's constraints, ended ones too."`
	Add    addConstraint    `cmd:"" help:"Add a constraint."`
	Remove removeConstraint `cmd:"" help:"Remove a constraint."`
}

type listConstraints struct{ sessionFlags }

func (l *listConstraints) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedPostgres)
	if err != nil {
		return err
	}
	db, err := openStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.PartitionOf(ctx, l.id()); err != nil {
		return err
	}
	list, err := db.Constraints(ctx, l.id())
	out := newPrinter()
	for _, k := range list {
		err = errors.Join(err, out.row([]string{"id", "seq", "kind", "status", "text"}, []any{k.ID, k.Seq, k.Kind, k.Status, k.Text}))
	}
	return errors.Join(err, out.Close())
}

type addConstraint struct {
	sessionFlags
	Text string `arg:"" help:"The constraint, as the user would say it."`
}

func (a *addConstraint) Run(ctx context.Context, c *cli) error {
	return a.control(ctx, c, event.Constraint, `,"add":`+jsontree.Quote(a.Text))
}

type removeConstraint struct {
	sessionFlags
	ID string `arg:"" help:"The constraint's ID, as list shows it."`
}

func (r *removeConstraint) Run(ctx context.Context, c *cli) error {
	return r.control(ctx, c, event.Constraint, `,"remove":`+jsontree.Quote(r.ID))
}
