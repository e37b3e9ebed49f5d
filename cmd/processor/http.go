package main

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"weir/internal/api"
	"weir/internal/config"
	"weir/internal/console"
	"weir/internal/engine"
	"weir/internal/session"
	"weir/internal/store"
	"weir/internal/stream"
)

// routes are the service's HTTP side.
type routes struct {
	backend atomic.Pointer[api.Backend]
}

// newServer returns the HTTP server, whose /v1 refuses everyone until openRoutes.
func (s *service) newServer() *http.Server {
	with := promauto.With(s.metrics.registry)
	requests := with.NewCounterVec(prometheus.CounterOpts{Name: "weir_api_requests_total", Help: "API requests, by route and error code, or ok."}, []string{"route", "code"})
	seconds := with.NewCounterVec(prometheus.CounterOpts{Name: "weir_api_seconds_total", Help: "Time spent on API requests, by route."}, []string{"route"})
	inFlight := with.NewGauge(prometheus.GaugeOpts{Name: "weir_api_in_flight", Help: "API requests being served."})
	return api.NewServer(api.Options{
		Settings: s.API, Metrics: s.metrics.handler(), Console: console.Handler(), Ready: s.ready, Backend: s.backend.Load,
		Observe: func(route string) func(string, error) {
			start := time.Now()
			inFlight.Inc()
			return func(code string, cause error) {
				inFlight.Dec()
				requests.WithLabelValues(route, code).Inc()
				if seconds.WithLabelValues(route).Add(time.Since(start).Seconds()); cause != nil {
					s.log.Warn("a request failed", zap.String("route", route), zap.Error(cause))
				}
			}
		},
	})
}

func (s *service) servers() servers { return servers{s.Config, s.db, s.trail, s.publisher} }

// openRoutes is called once Kafka and Postgres have answered.
func (s *service) openRoutes(ctx context.Context) {
	restorer, events := newRestorer(s.Config, s.db, s.publisher), s.Kafka.Topics.Events
	restorer.Policy = s.policy.Load
	screening := engine.Options{
		Hash: s.db.Hasher.Hash, Advisor: advisor(s.Config),
		AdvisorFailed: func(err error) { s.log.Warn("the LLM gave no answer", zap.Error(err)) },
	}
	scan := inMemory(s.Config)
	scan.Advisor, scan.AdvisorFailed = screening.Advisor, screening.AdvisorFailed
	// With the stream's own hashes, whoever may scan could look up the values that the hash action hides.
	scan.Hash = func(tenant, purpose, text string) string { return s.db.Hasher.Hash(tenant, "scan "+purpose, text) }
	s.backend.Store(&api.Backend{
		Restorer: restorer, Guardrail: &api.Guardrail{Restorer: restorer, Engine: screening}, Version: version, Instance: s.InstanceID, Scan: scan,
		Exchange: s.newExchange(ctx), EventBytes: s.limits.RecordBytes(events), EachReview: s.db.EachReview, Trail: s.trail, Hash: s.db.Hasher.Hash,
		Lag: func(ctx context.Context) ([]int64, error) { return s.publisher.Lag(ctx, s.Kafka.Group, events) },
		Constraints: func(ctx context.Context, id session.ID) (list []api.Constraint, err error) {
			stored, err := s.db.Constraints(ctx, id)
			for _, k := range stored {
				list = append(list, api.Constraint(k))
			}
			return list, err
		},
		Erase: func(ctx context.Context, kind, name string, tenant *string) (*api.Receipt, error) {
			subject, err := s.servers().subject(ctx, kind, name, tenant)
			if err != nil {
				return nil, err
			}
			return s.servers().eraseAndVerify(ctx, subject)
		},
	})
}

func (s *service) newExchange(ctx context.Context) func(context.Context, api.Event) ([]byte, error) {
	exchange := stream.NewExchange(ctx, s.Kafka.Options, s.publisher)
	return func(ctx context.Context, e api.Event) ([]byte, error) {
		m := stream.Message{
			Topic: s.Kafka.Topics.Events, Partition: stream.ByKey, Value: e.Value,
			Token: e.Token, Fingerprint: e.Fingerprint, TraceParent: e.TraceParent, TraceState: e.TraceState,
		}
		if e.SessionID != "" {
			m.Key = []byte(e.SessionID)
		}
		if e.Partition != nil {
			m.Partition = *e.Partition
		}
		if e.Own {
			m.Signature = signature(s.db, e.Value)
		}
		record, err := exchange.Ask(ctx, m)
		if errors.Is(err, stream.ErrUnanswered) {
			err = api.ErrUnanswered
		}
		return record, err
	}
}

func newRestorer(settings *config.Config, db *store.Store, publisher *stream.Publisher) *api.Restorer {
	return &api.Restorer{
		Policy: settings.Pipeline.Fixed, Store: db, Sessions: api.NewCache(settings.API.CacheMB<<20, db.Refresh),
		Audit: func(ctx context.Context, value []byte) error {
			return publisher.Publish(ctx, stream.Message{Topic: settings.Kafka.Topics.Audit, Partition: stream.ByKey, Value: value})
		},
	}
}
