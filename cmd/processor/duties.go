package main

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/jsontree"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/store"
	"weir/internal/stream"
)

// every runs some work now and then until ctx ends. A failure is logged, and the next run tries again.
func (s *service) every(ctx context.Context, interval time.Duration, name string, work func(context.Context) error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Minute)
		if err := work(attempt); err != nil && ctx.Err() == nil {
			s.log.Warn(name+" will be tried again", zap.Error(err))
		}
		cancel()
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// expire enforces the retention in both databases.
func (s *service) expire(ctx context.Context) error {
	sessions, err := s.db.Expire(ctx)
	if sessions > 0 {
		s.log.Info("sessions expired", zap.Int("count", sessions))
	}
	if !s.trail.Migrated() {
		return err
	}
	return errors.Join(err, s.trail.Expire(ctx, time.Now().Add(-s.Retention), min(s.Retention/20, 24*time.Hour)))
}

// doDuties does what is due. Scrubbing goes on apart, so that a slow ClickHouse delays no review.
func (s *service) doDuties(scrubs bool) func(context.Context) error {
	return func(ctx context.Context) error {
		duties, err := s.db.Claim(ctx, scrubs, 15*time.Second)
		if scrubs {
			return errors.Join(err, scrub(ctx, s.db, s.trail, duties))
		}
		for _, duty := range duties {
			if kind, erases := strings.CutPrefix(duty.Kind, store.EraseDuty); erases {
				_, failure := s.servers().erase(ctx, engine.Subject{Kind: kind, Tenant: duty.Tenant, Name: duty.Name})
				err = errors.Join(err, failure)
			} else {
				err = errors.Join(err, s.expireReview(ctx, duty))
			}
		}
		return err
	}
}

// expireReview publishes a denial for a call that still waits. Its event ID makes a second one a duplicate.
func (s *service) expireReview(ctx context.Context, duty store.Duty) error {
	id := session.ID{Tenant: duty.Tenant, Session: duty.SessionID}
	logs, err := s.db.Load(ctx, []session.ID{id})
	if err != nil {
		return err
	}
	open := engine.Fold(id, logs[0]).Open
	if i := slices.IndexFunc(open, func(c session.Call) bool {
		return c.ID == duty.Name && c.Seq == duty.Seq && c.Decision == session.Review
	}); i >= 0 {
		value := fmt.Appendf(nil, `{"session_id":%s,"tenant":%s,"event_id":"weir-expired-%d-%x","control":"approval","call_id":%s,"seq":%[3]d,"approved":false,"expired":true}`,
			jsontree.Quote(id.Session), jsontree.Quote(id.Tenant), duty.Seq, s.db.Hasher.Hash(id.Tenant, "call", duty.Name)[:6], jsontree.Quote(duty.Name))
		ctx, cancel := context.WithTimeout(ctx, toolTimeout)
		defer cancel()
		if err := s.publisher.Publish(ctx, ownEvent(s.db, s.Kafka.Topics.Events, id.Session, duty.Partition, value)); err != nil {
			return err
		}
	}
	return s.db.Done(ctx, duty)
}

// ownEvent returns an event of Weir's, signed so that it needs no token, for the partition that its session is on.
func ownEvent(db *store.Store, topic, sessionID string, partition int32, value []byte) stream.Message {
	return stream.Message{Topic: topic, Partition: partition, Key: []byte(sessionID), Value: value, Signature: signature(db, value)}
}

func signature(db *store.Store, value []byte) string {
	return fmt.Sprintf("%x", db.Hasher.Hash("", "signature", string(value)))
}

// authenticate returns an event's credentials, or nil for one of Weir's own.
func (s *service) authenticate(ctx context.Context, raw *engine.Raw) (*pipeline.Credentials, error) {
	if raw.Signature != nil && hmac.Equal(raw.Signature, []byte(signature(s.db, raw.Value))) {
		return nil, nil
	}
	// Published is the broker's time, as start-up has checked: a backlog voids no honest event, and none is backdated.
	credentials, err := s.Verifier.Verify(ctx, raw.Token, raw.Published)
	return &credentials, err
}

// auditFilters returns what picks the audit rows of some erased subjects.
func auditFilters(ctx context.Context, db *store.Store, duties []store.Duty) (filters []audit.Filter, err error) {
	sessions := map[string][]string{}
	for _, duty := range duties {
		if duty.Kind == store.ScrubDuty+engine.OfSession {
			sessions[duty.Tenant] = append(sessions[duty.Tenant], duty.Name)
			continue
		}
		user := engine.Subject{Kind: engine.OfUser, Tenant: duty.Tenant, Name: duty.Name}
		bans, _, err := db.Bans(ctx, func() []engine.Subject { return []engine.Subject{user} })
		if err != nil {
			return nil, err
		}
		filters = append(filters, audit.OfUser(user.Tenant, user.Name, new(bans[user])))
	}
	for tenant, ids := range sessions {
		filters = append(filters, audit.OfSessions(tenant, ids)...)
	}
	return filters, nil
}

// scrub unlinks the audit rows that were loaded before an erasure. The loaders unlink any later ones themselves.
func scrub(ctx context.Context, db *store.Store, trail *audit.DB, duties []store.Duty) error {
	if len(duties) == 0 {
		return nil
	}
	filters, err := auditFilters(ctx, db, duties)
	if err = errors.Join(err, db.AwaitLoaders(ctx)); err != nil {
		return err
	}
	for _, filter := range filters {
		if err := trail.Scrub(ctx, filter); err != nil {
			return err
		}
	}
	return db.Done(ctx, duties...)
}
