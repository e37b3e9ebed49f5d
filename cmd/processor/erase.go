package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"weir/internal/api"
	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/store"
	"weir/internal/stream"
)

// servers are connections to all three.
type servers struct {
	*config.Config
	db        *store.Store
	trail     *audit.DB
	publisher *stream.Publisher
}

func (c *cli) withServers(ctx context.Context, work func(servers) error) (err error) {
	var s servers
	if s.Config, err = c.load(nil, config.NeedKey, config.NeedKafka, config.NeedPostgres, config.NeedClickHouse); err != nil {
		return err
	}
	if s.db, err = unlockStore(ctx, s.Config); err != nil {
		return err
	}
	defer s.db.Close()
	if s.trail, err = audit.Open(s.ClickHouse.Options); err != nil {
		return err
	}
	defer s.trail.Close()
	if s.publisher, _, err = connectKafka(ctx, s.Config); err != nil {
		return err
	}
	defer s.publisher.Close()
	return work(s)
}

// subject returns who a command is about. Without --tenant it refuses a name that a tenant has, rather than report
// success for the nobody of that name outside it.
func (s servers) subject(ctx context.Context, kind, name string, tenant *string) (engine.Subject, error) {
	subject := engine.Subject{Kind: kind, Name: strings.TrimSpace(name)}
	if subject.Name == "" {
		return subject, errors.New("the ID is empty")
	} else if tenant != nil {
		subject.Tenant = strings.TrimSpace(*tenant)
		return subject, nil
	}
	tenants, err := s.db.TenantsOf(ctx, kind, subject.Name)
	if err == nil && len(tenants) > 0 && !slices.Contains(tenants, "") {
		err = fmt.Errorf("%w: the %s is in %q; name one with --tenant", api.ErrTenantNeeded, kind, tenants)
	}
	return subject, err
}

type eraseCommand struct {
	User    string  `help:"The user whose every session is erased." xor:"who" required:""`
	Session string  `help:"The one session to erase." xor:"who" required:""`
	Tenant  *string `help:"Their tenant."`
	Yes     bool    `help:"Do not ask first."`
}

func (e *eraseCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	return c.withServers(ctx, func(s servers) error {
		kind, name := engine.OfUser, e.User
		if e.User == "" {
			kind, name = engine.OfSession, e.Session
		}
		subject, err := s.subject(ctx, kind, name, e.Tenant)
		if err != nil {
			return err
		} else if !e.Yes && !confirm(fmt.Sprintf("Erase %s %q for good?", kind, subject.Name)) {
			return errors.New("nothing was erased; answer y at a terminal, or give --yes")
		}
		receipt, err := s.eraseAndVerify(ctx, subject)
		if err != nil {
			return err
		} else if err := printReceipt(subject, receipt); err != nil || receipt.Verified {
			return err
		}
		return fmt.Errorf("%w: rows remain", api.ErrUnverified)
	})
}

func confirm(question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func printReceipt(subject engine.Subject, r *api.Receipt) error {
	out := newPrinter()
	columns := []string{"tenant", subject.Kind + "_id", "erased_at", "sessions", "events", "constraints", "left_in_postgres", "left_in_clickhouse", "verified", "remains_in_kafka"}
	values := []any{r.Tenant, subject.Name, r.ErasedAt, r.Sessions, r.Events, r.Constraints, r.LeftInPostgres, r.LeftInClickHouse, r.Verified, r.RemainsInKafka}
	if !out.terminal {
		return errors.Join(out.row(columns, values), out.Close())
	}
	remains := ""
	for _, k := range r.RemainsInKafka {
		remains += fmt.Sprintf("\n  %s: %s, until %s", k.Topic, k.Holds, k.Until)
	}
	values[slices.Index(columns, "erased_at")], values[len(values)-1] = r.ErasedAt.Format(time.RFC3339), remains
	for i, column := range columns {
		out.printf("%-19s %v\n", column, values[i])
	}
	return out.Close()
}

// erase is the part of an erasure that is in Postgres. It leaves the duty to scrub.
func (s servers) erase(ctx context.Context, subject engine.Subject) (store.Erased, error) {
	attempt, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	id, ends, err := s.publisher.Ends(attempt, s.Kafka.Topics.Events)
	if err != nil {
		return store.Erased{}, err
	} else if err := journalErasure(attempt, s.db, s.publisher, s.Kafka.Topics.Audit, subject, id, ends); err != nil {
		return store.Erased{}, err
	}
	return s.db.Erase(ctx, subject, id, ends)
}

// eraseAndVerify is a whole erasure, for the command and the route.
func (s servers) eraseAndVerify(ctx context.Context, subject engine.Subject) (*api.Receipt, error) {
	erased, err := s.erase(ctx, subject)
	if err != nil {
		return nil, err
	}
	r := &api.Receipt{Tenant: subject.Tenant, ErasedAt: erased.At.UTC(), Sessions: len(erased.Sessions), Events: erased.Events, Constraints: erased.Constraints}
	if r.UserID = subject.Name; subject.Kind == engine.OfSession {
		r.UserID, r.SessionID = "", subject.Name
	}
	if err := s.finishErasure(ctx, subject, erased, r); err != nil {
		return nil, fmt.Errorf("%w: %w", api.ErrUnverified, err)
	}
	r.Verified, r.RemainsInKafka = r.LeftInPostgres == 0 && r.LeftInClickHouse == 0, s.remains(ctx, erased.At)
	return r, nil
}

// finishErasure scrubs the audit trail, reads both databases again, and counts what is left in the receipt.
func (s servers) finishErasure(ctx context.Context, subject engine.Subject, erased store.Erased, r *api.Receipt) error {
	// An earlier attempt may have left sessions to scrub that nothing ties to the user any more.
	duties, err := s.db.Scrubs(ctx, subject.Tenant)
	if err != nil {
		return err
	}
	// These are verified even if an instance has done them already.
	duties = append(duties, store.Duty{Kind: store.ScrubDuty + subject.Kind, Tenant: subject.Tenant, Name: subject.Name})
	for _, id := range erased.Sessions {
		duties = append(duties, store.Duty{Kind: store.ScrubDuty + engine.OfSession, Tenant: subject.Tenant, Name: id})
	}
	if err := s.trail.Migrate(ctx); err != nil {
		return err
	} else if err := scrub(ctx, s.db, s.trail, duties); err != nil {
		return err
	}
	filters, err := auditFilters(ctx, s.db, duties)
	inPostgres, postgresErr := s.db.Remaining(ctx, subject, erased)
	r.LeftInPostgres, err = inPostgres, errors.Join(err, postgresErr)
	for _, filter := range filters {
		rows, countErr := s.trail.Count(ctx, filter)
		r.LeftInClickHouse, err = r.LeftInClickHouse+rows, errors.Join(err, countErr)
	}
	return err
}

func (s servers) remains(ctx context.Context, erasedAt time.Time) []api.Remainder {
	topics := s.Kafka.Topics
	remains := []api.Remainder{{Topic: topics.Events, Holds: "raw events"}, {Topic: topics.Context, Holds: "masked messages and IDs"}, {Topic: topics.Audit, Holds: "IDs and keyed hashes"}}
	for i, r := range remains {
		if lifetime, err := s.publisher.Lifetime(ctx, r.Topic); err != nil {
			remains[i].Until = "unknown: " + err.Error()
		} else {
			remains[i].Until = erasedAt.Add(lifetime).UTC().Format(time.RFC3339)
		}
	}
	return remains
}
