package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"strings"
	"time"

	"go.uber.org/zap"

	"weir/internal/config"
	"weir/internal/pipeline"
)

// watchPolicy reloads the policy when its files change, and on a signal.
func (s *service) watchPolicy(ctx context.Context, hangUps <-chan os.Signal) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	good := s.Source.Texts
	for tried, seen := good, good; ; {
		asked := false
		select {
		case <-ctx.Done():
			return
		case <-hangUps:
			asked = true
		case <-tick.C:
		}
		// Half a file can be a valid policy with fewer rules, so a change must stand for a second.
		now := tried.Again()
		if asked || maps.Equal(now, seen) && !maps.Equal(now, tried) {
			next, err := s.Reload(now, s.limits.RecordBytes(s.Kafka.Topics.Context))
			if tried = next.Texts; s.apply(next, cmp.Or(err, emptied(good, tried))) {
				good = tried
			}
		}
		seen = now
	}
}

// emptied refuses a file that has lost all its text, which is a valid policy and hardly ever a wanted one.
func emptied(before, after config.Texts) error {
	for path, text := range after {
		if strings.TrimSpace(text) == "" && strings.TrimSpace(before[path]) != "" {
			return errors.New(path + " is empty, as after a failed write; for the defaults, write {}")
		}
	}
	return nil
}

func (s *service) apply(next config.Reloaded, err error) (applied bool) {
	if s.metrics.reloaded(err == nil); err != nil {
		s.log.Error("the new policy is refused, and the old one stays", zap.String("policy", s.policy.Load().Version), zap.Error(err))
		return false
	}
	s.enforce(next.Policy)
	if s.log.Info("policy reloaded", zap.String("policy", next.Policy.Version), zap.Float64("candidate_percent", next.Policy.Percent)); next.Ignored != nil {
		s.log.Warn("changed settings take effect only at a restart", zap.Strings("settings", next.Ignored))
	}
	return true
}

// enforce puts a policy in force from the next batch on.
func (s *service) enforce(policy *pipeline.Pipeline) {
	for p := policy; p != nil; p = p.Candidate {
		s.trail.NotePrices(p.Version, p.Tiers())
	}
	s.policy.Store(policy)
}
