package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/pipeline"
	"weir/internal/replay"
	"weir/internal/store"
	"weir/internal/stream"
)

type replayCommand struct {
	File     string `arg:"" optional:"" help:"JSON Lines as scan reads them, or - for standard input (default: the input topic)."`
	Since    moment `help:"Start of the range: a time, a date, or how long ago, such as 24h (default: the topic's oldest event)." placeholder:"TIME"`
	Until    moment `help:"End of the range (default: now)." placeholder:"TIME"`
	Baseline string `help:"The config in force: it names the servers, and is what a file is compared with (default: WEIR_CONFIG)." placeholder:"FILE"`
	Summary  bool   `help:"Print only the summary."`
	ExitCode bool   `help:"Exit with 1 if anything differs."`
	LLM      bool   `name:"llm" help:"Ask the configured LLM where the policy would."`
	Offline  bool   `help:"For a file: do not look in Postgres for who is erased."`
}

// A moment is a flag that names a time. It is zero unless given.
type moment struct{ at time.Time }

func (m *moment) UnmarshalText(text []byte) (err error) {
	m.at, err = audit.ParseTime(string(text), time.Now())
	return err
}

func (r *replayCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	useHugePages()
	setGCPercent(100)
	switch since, until := r.Since.at, r.Until.at; {
	case r.File != "" && (!since.IsZero() || !until.IsZero()):
		return errors.New("--since and --until pick a range of the topic; a file is replayed whole")
	case r.File == "" && r.Offline:
		return errors.New("--offline is for a file; the topic is compared with Postgres")
	case !until.IsZero() && !since.Before(until):
		return errors.New("--since must be before --until")
	}
	if inForce := os.Getenv("WEIR_CONFIG"); r.Baseline == "" && !sameFile(inForce, c.Config) {
		r.Baseline = inForce
	}
	// Read first and once, since it may be a pipe.
	texts := config.Texts{c.Config: ""}.Again()
	out := &replayPrinter{printer: newPrinter(), quiet: r.Summary}
	report, run := replay.NewReport(out.difference), r.topic
	if r.File != "" {
		run = r.file
	}
	about, err := run(ctx, candidateFile{c.Config, texts}, report)
	if err == nil && report.FirstReject != "" && report.Rejected == report.Compared {
		err = fmt.Errorf("no line is an event (%s); `processor scan` says what is wrong with each", report.FirstReject)
	} else if err == nil {
		err = out.summary(about, report.Summary)
	}
	if err = errors.Join(err, out.Close()); err == nil && r.ExitCode && report.Different > 0 {
		err = fmt.Errorf("%d of %d events differ", report.Different, report.Compared)
	}
	return err
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a) // loading it reports the error
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}

// A candidateFile gives a policy, and the rest of the settings only when no other file does.
type candidateFile struct {
	path  string
	texts config.Texts
}

// policy returns what a service on some settings would have, if it reloaded this file in place of its own.
func (f candidateFile) policy(settings config.Config, recordBytes int) (*pipeline.Pipeline, error) {
	settings.Source.Path, settings.Source.Texts = f.path, f.texts
	reloaded, err := settings.Reload(f.texts, recordBytes)
	if err != nil {
		return nil, fmt.Errorf("the candidate: %w", err)
	}
	return reloaded.Policy, nil
}

// service returns the config of the service: the baseline, unless only the candidate names Postgres.
func (r *replayCommand) service(candidate candidateFile, baseline *config.Config) *cli {
	if r.Baseline == "" {
		return &cli{Config: candidate.path}
	} else if own, err := config.Load(candidate.path, os.Getenv, nil); err == nil && own.Postgres.URL != "" && baseline.Postgres.URL == "" {
		return &cli{Config: candidate.path}
	}
	return &cli{Config: r.Baseline}
}

func (r *replayCommand) baseline() (*config.Config, error) {
	baseline, err := config.Load(r.Baseline, os.Getenv, nil)
	if err != nil && r.Baseline != "" {
		err = fmt.Errorf("the baseline, %s: %w", r.Baseline, err)
	}
	return baseline, err
}

// advise leaves the options an LLM only if that was asked for.
func (r *replayCommand) advise(options *engine.Options) error {
	if r.LLM && options.Advisor == nil {
		return errors.New("--llm needs llm.url")
	} else if !r.LLM && options.Advisor != nil {
		options.Advisor = nil
		fmt.Fprintln(os.Stderr, "the LLM is not asked, so what it decided may show as different; --llm asks it")
	}
	return nil
}

func (r *replayCommand) file(ctx context.Context, candidate candidateFile, report *replay.Report) (about replayed, err error) {
	baseline, err := r.baseline()
	if err != nil {
		return about, err
	}
	service := r.service(candidate, baseline)
	settings, err := service.load(nil)
	if err != nil {
		return about, err
	}
	options := inMemory(settings)
	if options.Pipeline, err = candidate.policy(*settings, math.MaxInt); err != nil {
		return about, err
	} else if err := r.advise(&options); err != nil {
		return about, err
	}
	in, err := source{File: r.File}.open("")
	if err != nil {
		return about, err
	}
	defer func() { _ = in.Close() }()
	file := replay.File{Candidate: engine.New(options)}
	// A load that fails here lacks Postgres or the key, so there are no tombstones to read.
	if stored, err := service.load(nil, config.NeedPostgres, config.NeedKey); err == nil && !r.Offline {
		if db, err := peekStore(ctx, stored); err == nil {
			defer db.Close()
			file.Tombstones = db
		} else if !errors.Is(err, store.ErrUnused) {
			return about, fmt.Errorf("cannot tell who is erased; give --offline to go without: %w", err)
		}
	}
	about = replayed{
		Source: r.File, Baseline: cmp.Or(r.Baseline, "built-in defaults"), Candidate: options.Pipeline.Version, Tombstones: file.Tombstones != nil,
	}
	options.Pipeline = baseline.Pipeline
	return about, scan(ctx, engine.New(options), in, func(batch *engine.Batch) error { return file.Compare(ctx, batch.Outputs, report) })
}

func (r *replayCommand) topic(ctx context.Context, candidate candidateFile, report *replay.Report) (about replayed, err error) {
	baseline, err := r.baseline()
	if err != nil {
		return about, err
	}
	settings, err := r.service(candidate, baseline).load(nil, config.NeedKafka, config.NeedPostgres, config.NeedKey)
	if err != nil {
		return about, fmt.Errorf("%w\nto replay a file instead, name it, or - for standard input", err)
	} else if _, err := candidate.policy(*settings, math.MaxInt); err != nil { // before any wait for a server
		return about, err
	}
	db, err := peekStore(ctx, settings)
	if err != nil {
		return about, err
	}
	defer db.Close()
	admin, err := stream.NewAdmin(settings.Kafka.Options)
	if err != nil {
		return about, err
	}
	defer admin.Close()
	topic, pending, err := decided(ctx, settings, db, admin, r.Since.at, r.Until.at, candidate)
	if err != nil {
		return about, err
	} else if err := r.advise(&topic.Engine); err != nil {
		return about, err
	}
	report.Pending = pending
	about = replayed{Source: settings.Kafka.Topics.Events, Baseline: "stored decisions", Candidate: topic.Engine.Pipeline.Version, Tombstones: true}
	return about, topic.Compare(ctx, report)
}

// peekStore opens Postgres for a command that must change nothing.
func peekStore(ctx context.Context, settings *config.Config) (*store.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	return store.Peek(ctx, settings.Postgres, keys.NewRing(settings.Key, settings.FallbackKey))
}

// decided returns the part of a time range that has had its records, set up as the service would run it under a
// policy, and the number of offsets in the rest.
func decided(ctx context.Context, settings *config.Config, db *store.Store, admin *stream.Admin, since, until time.Time, policy candidateFile) (*replay.Topic, int64, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	span, err := admin.Span(ctx, settings.Kafka.Topics.Events, since, until)
	if err != nil {
		return nil, 0, err
	}
	committed, err := admin.Committed(ctx, settings.Kafka.Group, span)
	if err != nil {
		return nil, 0, err
	}
	pending, library := span.Cut(committed), new(store.Library)
	if err := library.Refresh(ctx, db); err != nil {
		return nil, 0, err
	}
	options := inMemory(settings)
	options.Hash, options.Knowledge, options.CacheBytes = db.Hasher.Hash, library.Get, settings.CacheMB<<20
	if settings.Verifier != nil {
		options.Authenticate = (&service{Config: settings, db: db}).authenticate
	}
	topic, _ := admin.Settings(ctx, settings.Kafka.Topics.Context) // the service too goes on without them
	options.Pipeline, err = policy.policy(*settings, stream.Room(topic))
	return &replay.Topic{
		Store: db, Engine: options, Number: span.Number, From: span.From, Retention: settings.Retention,
		Read: func(ctx context.Context) replay.Batches { return admin.Read(ctx, span) },
	}, pending, err
}
