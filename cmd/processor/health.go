package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"weir/internal/config"
)

// ready is answered to anyone, so it says what is down and leaves the detail to the log.
func (s *service) ready(ctx context.Context) error {
	switch processor := s.processor.Load(); {
	case processor == nil:
		return errors.New("starting")
	case s.db.Ping(ctx) != nil:
		return errors.New("no answer from Postgres")
	case s.publisher.Ping(ctx) != nil:
		return errors.New("no answer from Kafka")
	case !processor.Ready():
		return errors.New("joining the consumer group, or repeating a batch that fails; see the log")
	}
	return nil
}

type healthCommand struct{}

func (healthCommand) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedKafka)
	if err != nil {
		return err
	}
	return checkReady(ctx, settings.HTTP.Addr)
}

func checkReady(ctx context.Context, addr string) error {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		return errors.New("not ready: " + response.Status)
	}
	return nil
}
