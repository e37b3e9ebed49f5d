package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/jsontree"
	"weir/internal/keys"
	"weir/internal/pipeline"
	"weir/internal/store"
	"weir/internal/stream"
	"weir/internal/trace"
)

type runCommand struct{}

func (runCommand) Run(ctx context.Context, c *cli) error {
	useHugePages()
	settings, err := c.load(nil, config.NeedKey, config.NeedKafka, config.NeedPostgres, config.NeedClickHouse)
	if err != nil {
		return err
	}
	return serve(ctx, settings, newLogger(settings.LogLevel, zapcore.NewJSONEncoder))
}

func newLogger(levelName string, encoder func(zapcore.EncoderConfig) zapcore.Encoder) *zap.Logger {
	level, _ := zapcore.ParseLevel(levelName) // checked with the config
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewSamplerWithOptions(zapcore.NewCore(encoder(encoding), zapcore.Lock(os.Stderr), level), 10*time.Second, 3, 0))
}

// A service is everything that `run` runs.
type service struct {
	*config.Config
	log       *zap.Logger
	metrics   *metrics
	tracer    *trace.Tracer
	hangUps   chan os.Signal
	db        *store.Store
	trail     *audit.DB
	library   store.Library
	limits    stream.Limits
	publisher *stream.Publisher
	// These are nil until the servers have answered.
	processor atomic.Pointer[stream.Processor]
	policy    atomic.Pointer[pipeline.Pipeline] // the one in force; Config has the one at start
	routes
}

// serve runs the service until ctx ends, and then lets it finish the work in hand.
func serve(ctx context.Context, settings *config.Config, log *zap.Logger) (err error) {
	s := &service{Config: settings, log: log, hangUps: make(chan os.Signal, 1)}
	s.metrics = newMetrics(s.policy.Load, func() bool { return s.processor.Load() != nil && s.processor.Load().Ready() })
	if s.tracer, err = trace.New(ctx, s.Tracing, s.Kafka.Topics.Events, version, func(err error) { log.Warn("spans were not sent", zap.Error(err)) }); err != nil {
		return fmt.Errorf("tracing: %w", err)
	} else if s.tracer != nil {
		defer s.tracer.Close()
	}
	if s.Source.Path != "" { // with nothing to reload, a closed terminal still ends the process
		signal.Notify(s.hangUps, syscall.SIGHUP)
	}
	if s.db, err = store.Open(ctx, s.Postgres); err != nil {
		return err
	}
	defer s.db.Close()
	s.db.Retention = s.Retention
	if s.trail, err = audit.Open(s.ClickHouse.Options); err != nil {
		return err
	}
	defer s.trail.Close()
	listener, err := net.Listen("tcp", s.HTTP.Addr)
	if err != nil {
		return fmt.Errorf("http.addr (WEIR_HTTP_ADDR): %w", err)
	}
	// The host and port are unique among running instances, and the same after a restart.
	host, _ := os.Hostname()
	s.InstanceID = cmp.Or(s.InstanceID, host+"-"+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	server := s.newServer()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		err := s.work(ctx, group)
		grace, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
		if s.publisher != nil {
			s.publisher.Close()
		}
		return err
	})
	log.Info("starting", zap.String("version", version), zap.String("instance", s.InstanceID),
		zap.String("policy", s.Pipeline.Version), zap.Stringer("http", listener.Addr()))
	context.AfterFunc(ctx, func() { log.Info("stopping") })
	defer log.Info("stopped")
	return group.Wait()
}

func (s *service) work(ctx context.Context, group *errgroup.Group) error {
	for backoff := new(stream.Backoff); ; backoff.Wait(ctx) {
		err := s.prepare(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err == nil {
			break
		} else if store.Permanent(err) || stream.Permanent(err) {
			return err
		}
		s.log.Warn("waiting for a server", zap.Error(err))
	}
	var err error
	if s.publisher, err = stream.NewPublisher(s.Kafka.Options, s.limits); err != nil {
		return err
	}
	if s.Verifier != nil {
		settings, err := s.publisher.Settings(ctx, s.Kafka.Topics.Events)
		if err != nil || settings["message.timestamp.type"] != "LogAppendTime" {
			return errors.Join(fmt.Errorf("auth needs message.timestamp.type=LogAppendTime on %s, or a backlog would void honest tokens", s.Kafka.Topics.Events), err)
		}
	}
	if fit := s.limits.RecordBytes(s.Kafka.Topics.Context); fit < max(s.Pipeline.RecordBytes, cmp.Or(s.Pipeline.Candidate, s.Pipeline).RecordBytes) {
		fitted, err := s.Reload(s.Source.Texts, fit)
		if err != nil {
			return fmt.Errorf("raise max.message.bytes on %s: %w", s.Kafka.Topics.Context, err)
		}
		s.Pipeline = fitted.Policy
	}
	s.enforce(s.Pipeline)
	group.Go(func() error {
		s.watchPolicy(ctx, s.hangUps)
		return nil
	})
	s.openRoutes(ctx)
	group.Go(func() error {
		stream.FollowAudit(ctx, s.Kafka.Options, s.InstanceID, s.loadAudit, s.log)
		return nil
	})
	background := func(interval time.Duration, name string, work func(context.Context) error) {
		group.Go(func() error {
			s.every(ctx, interval, name, work)
			return nil
		})
	}
	background(2*time.Second, "refreshing knowledge", func(ctx context.Context) error { return s.library.Refresh(ctx, s.db) })
	background(time.Second, "expiring reviews or erasing", s.doDuties(false))
	background(time.Second, "scrubbing the audit trail", s.doDuties(true))
	background(min(max(s.Retention/20, time.Second), 10*time.Minute), "enforcing retention", s.expire)
	s.processor.Store(s.newProcessor())
	return s.processor.Load().Run(ctx)
}

// prepare needs Postgres and Kafka. ClickHouse is migrated when it answers, since nothing waits for it.
func (s *service) prepare(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	if err := s.db.Migrate(ctx); err != nil {
		return err
	}
	if err := s.db.Unlock(ctx, keys.NewRing(s.Key, s.FallbackKey)); err != nil {
		return err
	}
	if err := s.library.Refresh(ctx, s.db); err != nil {
		return err
	}
	s.limits, err = stream.Prepare(ctx, s.Kafka.Options)
	return err
}

func (s *service) newProcessor() *stream.Processor {
	topic := s.Kafka.Topics.Events
	var authenticate func(context.Context, *engine.Raw) (*pipeline.Credentials, error)
	if s.Verifier != nil {
		authenticate = s.authenticate
	}
	var spans func([]*engine.Output, time.Time) func(bool)
	if s.tracer != nil {
		spans = s.tracer.Start
	}
	return &stream.Processor{
		Options: s.Kafka.Options, Limits: s.limits, InstanceID: s.InstanceID, Log: s.log, Trace: spans,
		Engine: engine.New(engine.Options{
			Reloaded: s.policy.Load, Store: s.db, CacheBytes: s.CacheMB << 20, Hash: s.db.Hasher.Hash, Knowledge: s.library.Get,
			Advisor: advisor(s.Config), MaxHeld: stream.MaxHeld, Authenticate: authenticate,
			AdvisorFailed: func(err error) { s.log.Warn("the LLM gave no answer", zap.Error(err)) },
			Position: func(raw engine.Raw) string {
				return fmt.Sprintf(`{"topic":%s,"partition":%d,"offset":%d}`, jsontree.Quote(topic), raw.Position.Partition, raw.Position.Offset)
			},
		}),
		Audit: func(outputs []*engine.Output) [][]byte { return audit.Encode(topic, outputs, time.Now()) },
		Committed: func(outputs []*engine.Output) {
			rules := s.metrics.observe(outputs)
			if n := rules[pipeline.RuleDailyAlert]; n > 0 {
				s.log.Warn("users have passed the alert threshold of a daily limit; see shadow_hits in audit_events", zap.Int("count", n))
			}
			if rules[pipeline.RuleSplitSession] > 0 {
				s.log.Warn("a session's events are on several partitions, so their order is unknown; key by session ID, with one partitioner (murmur2)")
			}
		},
		Lag: func(partition int32, offsets int64) {
			s.metrics.lag.WithLabelValues(strconv.Itoa(int(partition))).Set(float64(offsets))
		},
		Failed:   func(error) { s.metrics.retries.Inc() },
		Hopeless: func(err error) bool { return errors.Is(err, keys.ErrWrongKey) },
	}
}

func (s *service) loadAudit(ctx context.Context, values [][]byte, oldest time.Time) error {
	s.metrics.loading.Store(&oldest)
	unreadable, err := s.trail.Load(ctx, values, s.db.WithBans)
	if err != nil {
		s.metrics.auditFailures.Inc()
	} else if s.metrics.loading.Store(nil); unreadable > 0 {
		s.log.Error("skipped values in the audit topic that are not this release's audit rows", zap.Int("count", unreadable))
	}
	return err
}
