package main

import (
	"context"
	"net/http"
	"sync/atomic"

	"weir/internal/api"
	"weir/internal/config"
	"weir/internal/store"
	"weir/internal/stream"
)

// routes are the service's HTTP side.
type routes struct {
	restorer atomic.Pointer[api.Restorer]
}

// newServer returns the HTTP server, whose /v1 refuses everyone until openRoutes.
func (s *service) newServer() *http.Server {
	return api.NewServer(api.Options{Token: s.API.Token, Metrics: s.metrics.handler(), Ready: s.ready, Restorer: s.restorer.Load})
}

// openRoutes is called once Kafka and Postgres have answered. What it starts ends with ctx.
func (s *service) openRoutes(context.Context) {
	restorer := newRestorer(s.Config, s.db, s.publisher)
	restorer.Policy = s.policy.Load
	s.restorer.Store(restorer)
}

func newRestorer(settings *config.Config, db *store.Store, publisher *stream.Publisher) *api.Restorer {
	return &api.Restorer{Policy: settings.Pipeline.Fixed, Store: db, Audit: func(ctx context.Context, value []byte) error {
		return publisher.Publish(ctx, stream.Message{Topic: settings.Kafka.Topics.Audit, Partition: stream.ByKey, Value: value})
	}}
}
