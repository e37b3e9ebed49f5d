//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"time"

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
// until an instance has run into that. A record is refused unless it is stamped in the millisecond that it arrives.
func (s *suite) refuseRecords(ctx context.Context, f fault) error {
	topic, before := pick(f.random, []string{names.Topics.Context, names.Topics.Audit}), s.logged(kerr.InvalidTimestamp.Message)
	alter := func(op kadm.IncrementalOp) error {
		return await(ctx, "a change of "+topic, func() error {
			altered, err := s.admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Op: op, Name: "message.timestamp.before.max.ms", Value: new("0")}}, topic)
			if err != nil {
				return err
			}
			return altered[0].Err
		})
	}
	return errors.Join(alter(kadm.SetConfig), await(ctx, "an instance to be refused", func() error {
		if time.Sleep(200 * time.Millisecond); s.logged(kerr.InvalidTimestamp.Message) == before {
			return errors.New("no log says so")
		}
		return nil
	}), alter(kadm.DeleteConfig))
}
