//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"weir/internal/devstack"
)

// outage takes a server down while an instance is in the middle of a batch, and brings it back a little later.
func (s *suite) outage(ctx context.Context, f fault, down, up func() error) error {
	err := s.at(ctx, f.step, func(seat *seat) error {
		defer seat.release()
		return down()
	})
	if err = errors.Join(err, sleep(ctx, f.between(0.5, 3))); err != nil {
		return err
	}
	return up()
}

func (s *suite) crashBroker(ctx context.Context, f fault) error {
	return s.outage(ctx, f, func() error { s.kafka.Kill(); return nil }, func() error { return s.startKafka(ctx) })
}

func crash(server devstack.Server) func(*suite, context.Context, fault) error {
	return func(s *suite, ctx context.Context, f fault) error {
		return s.outage(ctx, f, func() error { return s.stack.Kill(server) }, func() error { return s.stack.Restart(ctx, server) })
	}
}

func loseReplies(server string, picks picker) func(*suite, context.Context, fault) error {
	return func(s *suite, ctx context.Context, f fault) error {
		n := 1 + f.random.IntN(4) // several, so that retries lose theirs too
		loss := s.proxies[server].lose(picks, n)
		for range n {
			select {
			case <-loss.lost:
			case <-ctx.Done():
				return fmt.Errorf("no such reply came: %w", context.Cause(ctx))
			}
		}
		return nil
	}
}

func slowLink(server string) func(*suite, context.Context, fault) error {
	return func(s *suite, ctx context.Context, f fault) error {
		const enough = 10 // delayed reads
		p := s.proxies[server]
		p.delayed.Store(0)
		p.delay.Store(int64(f.between(0.1, 0.6)))
		defer p.delay.Store(0)
		return errors.Join(sleep(ctx, f.between(2, 5)), await(ctx, "traffic on the link", func() error {
			if p.delayed.Load() < enough {
				return errors.New("there is too little")
			}
			return nil
		}))
	}
}

// refuseRecords has the broker refuse one of a transaction's two topics, with an error that no client retries,
// until an instance has run into that. It must be alone, since an instance reads this limit when it starts.
func (s *suite) refuseRecords(ctx context.Context, f fault) error {
	const setting, markersOnly = "max.message.bytes", "100"
	topic, before := pick(f.random, []string{names.Topics.Context, names.Topics.Audit}), s.logged(kerr.MessageTooLarge.Message)
	limit := func() (string, error) {
		described, err := s.admin.DescribeTopicConfigs(ctx, topic)
		for _, resource := range described {
			if i := slices.IndexFunc(resource.Configs, func(c kadm.Config) bool { return c.Key == setting }); i >= 0 {
				return resource.Configs[i].MaybeValue(), nil
			}
		}
		return "", errors.Join(err, fmt.Errorf("%s has no %s", topic, setting))
	}
	set := func(value string) error {
		return await(ctx, "a change of "+topic, func() error {
			if now, err := limit(); err != nil || now == value {
				return err
			}
			_, err := s.admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: setting, Value: &value}}, topic)
			return errors.Join(err, errors.New("it is not in force yet"))
		})
	}
	usual, err := limit()
	if err != nil {
		return err
	}
	return errors.Join(set(markersOnly), await(ctx, "an instance to be refused", func() error {
		if s.logged(kerr.MessageTooLarge.Message) == before {
			return errors.New("no log says so")
		}
		return nil
	}), set(usual))
}
