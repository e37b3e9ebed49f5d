package main

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/session"
)

type exportCommand struct {
	User   string  `required:"" help:"The user who asks."`
	Tenant *string `help:"Their tenant."`
}

// Run prints JSON Lines, also to a terminal: each session, its messages and constraints, then the audit rows.
func (e *exportCommand) Run(ctx context.Context, c *cli) error {
	return c.withServers(ctx, func(s servers) error {
		user, err := s.subject(ctx, engine.OfUser, e.User, e.Tenant)
		if err != nil {
			return err
		}
		sessions, err := s.db.SessionsOf(ctx, user)
		out := newPrinter()
		out.terminal = false
		for _, id := range sessions {
			if err == nil {
				err = s.exportSession(ctx, session.ID{Tenant: user.Tenant, Session: id}, out)
			}
		}
		filters := []audit.Filter{audit.OfUser(user.Tenant, user.Name, nil)}
		for _, filter := range audit.OfSessions(user.Tenant, sessions) {
			filters = append(filters, filter.Unnamed())
		}
		for _, filter := range filters {
			if err == nil {
				err = s.trail.Export(ctx, filter, out.row)
			}
		}
		return errors.Join(err, out.Close())
	})
}

func (s servers) exportSession(ctx context.Context, id session.ID, out *printer) error {
	constraints, err := s.db.Constraints(ctx, id)
	if err != nil {
		return err
	}
	state, messages, err := newRestorer(s.Config, s.db, s.publisher).Export(ctx, id, actor())
	if err != nil {
		return err
	}
	err = out.row([]string{"kind", "tenant", "session_id", "user_id", "profile", "tier", "events", "consent"},
		[]any{"session", id.Tenant, id.Session, state.UserID, state.Profile, state.Tier, state.Seq, state.Consent})
	for _, row := range messages {
		err = errors.Join(err, out.row([]string{"kind", "session_id", "seq", "time", "purpose", "message"},
			[]any{"message", id.Session, row.Seq, time.UnixMilli(row.Time).UTC(), row.Purpose, jsontext.Value(row.Revealed)}))
	}
	for _, k := range constraints {
		err = errors.Join(err, out.row([]string{"kind", "session_id", "seq", "status", "text"}, []any{"constraint", id.Session, k.Seq, k.Status, k.Text}))
	}
	for _, line := range state.Window.Summary {
		err = errors.Join(err, out.row([]string{"kind", "session_id", "seq", "text"}, []any{"summary", id.Session, line.Seq, line.Text}))
	}
	return err
}
