package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"strings"
	"time"

	"go.uber.org/zap"

	"weir/internal/config"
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
			if tried = now; s.reload(now, good) {
				good = now
			}
		}
		seen = now
	}
}

func (s *service) reload(texts, good config.Texts) (applied bool) {
	policy, ignored, err := s.Reload(texts, s.limits.RecordBytes(s.Kafka.Topics.Context))
	for path, text := range good {
		if now, used := texts[path]; err == nil && used && strings.TrimSpace(now) == "" && strings.TrimSpace(text) != "" && (path == s.Source.Path || policy.Candidate != nil) {
			err = errors.New(path + " is empty, as after a failed write; for the defaults, write {}")
		}
	}
	if s.metrics.reloaded(err == nil); err != nil {
		s.log.Error("the new policy is refused, and the old one stays", zap.String("policy", s.policy.Load().Version), zap.Error(err))
		return false
	}
	s.policy.Store(policy)
	if s.log.Info("policy reloaded", zap.String("policy", policy.Version), zap.Float64("candidate_percent", policy.Percent)); ignored != nil {
		s.log.Warn("changed settings take effect only at a restart", zap.Strings("settings", ignored))
	}
	return true
}
