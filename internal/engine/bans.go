package engine

import (
	"cmp"
	"context"
	"time"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// The kinds of subject.
const (
	OfSession = "session"
	OfUser    = "user"
	OfToken   = "token"
)

// A Subject is a session, a user or a token of a tenant.
type Subject struct{ Kind, Tenant, Name string }

// A Ban is a tombstone or a revocation. A session's and a token's last for ever. A user's covers what they had
// published by then, so that they may come back.
type Ban struct {
	At time.Time
	// Ends are the input topic's end offsets at that time, by partition. They hold whatever an event's timestamp says.
	Topic uint64
	Ends  []int64
}

// Bans are those of some subjects.
type Bans map[Subject]Ban

// Has reports whether a subject is banned.
func (b Bans) Has(kind, tenant, name string) bool {
	_, banned := b[Subject{kind, tenant, name}]
	return banned
}

// Covers reports whether an input of a user's is erased.
func (b Bans) Covers(tenant, user string, p session.Position, published time.Time) bool {
	ban, banned := b[Subject{OfUser, tenant, user}]
	if p.Topic == ban.Topic && int(p.Partition) < len(ban.Ends) {
		return p.Offset < ban.Ends[p.Partition]
	}
	return banned && !published.After(ban.At)
}

// applyBans marks the queued inputs that are erased or carry a revoked token, and returns how far the store's bans
// had got, for Append's fence.
func (e *Engine) applyBans(ctx context.Context, entries []*entry) (mark int64, err error) {
	var bans Bans
	if e.Store != nil && len(entries) > 0 {
		bans, mark, err = e.Store.Bans(ctx, func() (subjects []Subject) {
			for _, s := range entries {
				subjects = append(subjects, Subject{OfSession, s.ID.Tenant, s.ID.Session})
				for _, j := range s.queue {
					subjects = append(subjects, Subject{OfUser, s.ID.Tenant, j.in.UserID}, Subject{OfToken, s.ID.Tenant, j.in.TokenID})
				}
			}
			return subjects
		})
	}
	if len(bans) == 0 {
		return mark, err
	}
	for _, s := range entries {
		if bans.Has(OfSession, s.ID.Tenant, s.ID.Session) {
			s.forget()
		}
		for _, j := range s.queue {
			if bans.Has(OfToken, s.ID.Tenant, j.in.TokenID) {
				j.in.Refusal = cmp.Or(j.in.Refusal, pipeline.RevokedToken)
			}
			// The session's other events, such as the model's answers, need not name the user.
			if j.Erased = bans.Covers(s.ID.Tenant, j.in.UserID, j.Position, j.Published); j.Erased && !s.erased && j.owner == j.in.UserID && !j.turnedAway() {
				s.erasures = append(s.erasures, Subject{OfSession, s.ID.Tenant, s.ID.Session})
				s.forget()
			}
		}
	}
	return mark, err
}

// forget drops all that is known of a session that is erased.
func (s *entry) forget() {
	s.Session, s.ahead, s.replayed, s.unsaved, s.erased = pipeline.Session{ID: s.ID}, nil, nil, nil, true
	s.summary.Store(nil)
}

func erases(j *job) bool { return j.in.Control != nil && j.in.Control.Kind == event.Erase }

// erase carries out, as far as this engine can, an erase event that was accepted. The rest is the store's duty.
func (s *entry) erase(j *job) {
	if j.in.Control.User {
		s.erasures = append(s.erasures, Subject{OfUser, s.ID.Tenant, j.in.UserID})
	}
	s.erasures = append(s.erasures, Subject{OfSession, s.ID.Tenant, s.ID.Session})
	s.forget()
}

// eraseLocally is erasure for an engine with no store.
func (e *Engine) eraseLocally(subjects []Subject) {
	for _, subject := range subjects {
		for _, s := range e.cache.young {
			if subject.Kind == OfUser && s.ID.Tenant == subject.Tenant && s.UserID == subject.Name {
				s.forget()
			}
		}
	}
}
