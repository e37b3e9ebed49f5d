package session

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/event"
)

// An ID names a session. Tenants share nothing, so the same Session in two tenants is two sessions.
type ID struct{ Tenant, Session string }

// State is the fold of a session's rows. The zero value is a session with none.
type State struct {
	Rows int // how many were folded
	Seq  int // how many of them were applied
	// These last from event to event, until one names another.
	UserID, Profile, Tier, Stage string
	Format                       event.Format
	Time                         int64
	// Risk is as of RiskTime; it decays from there.
	Risk     float32
	RiskTime int64
	Asked    string
	Calls    []Call // every one, oldest first
	Open     []Call // the ones that wait for a result, or first for a review
	// Profiles are all that the session has been under, with "" for none named. The restrictions of each still hold.
	Profiles []string
	// Unmasked says that a stored message has personal data that was found and left as it was.
	Unmasked bool

	Access
	Vault       Vault
	Constraints Constraints
	Window      Window

	applied map[string]int // the Seq of each event ID
	latest  []Position     // the furthest in each partition; more than one only when producers disagree
}

// Fold applies a row that was decided earlier.
func (s *State) Fold(r *Row) {
	s.Accept(r)
	s.Settle(r)
}

// Accept applies all of a row but its Rewrite, Recall and Budget, which are decided on the result.
func (s *State) Accept(r *Row) {
	s.Rows++
	s.fold(r)
	if i := s.partition(r.Position); i >= 0 {
		s.latest[i].Offset = max(s.latest[i].Offset, r.Offset)
	} else {
		s.latest = append(s.latest, r.Position)
	}
	if !r.Applied() {
		return
	}
	s.Seq, s.Time, s.Format = r.Seq, r.Time, r.Format
	s.UserID, s.Profile = cmp.Or(r.UserID, s.UserID), cmp.Or(r.Profile, s.Profile)
	s.Tier, s.Stage = cmp.Or(r.Tier, s.Tier), cmp.Or(r.Stage, s.Stage)
	if !slices.Contains(s.Profiles, s.Profile) {
		s.Profiles = append(s.Profiles, s.Profile)
	}
	s.Unmasked = s.Unmasked || r.Message != "" && (r.FindingsOmitted > 0 || slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Shadow && (f.Kind == detect.KindPII || f.Kind == detect.KindSecret)
	}))
	if r.EventID != "" {
		if s.applied == nil {
			s.applied = map[string]int{}
		}
		s.applied[strings.Clone(r.EventID)] = r.Seq // a copy, or it would pin the raw event
	}
	if r.RiskChanged {
		s.Risk, s.RiskTime = r.Risk, r.Time
	}
	if r.Message != "" && (r.Role == event.User || r.Role == event.Assistant) {
		s.Asked = r.Asked
	}
	for _, value := range r.Values {
		s.Vault.Put(value)
	}
	for _, ended := range s.Constraints.apply(r.Retired, r.Constraints) {
		s.Window.outdate(ended)
	}
	if r.Control == event.Constraint && len(r.Constraints) > 0 || r.Role == event.System && r.Format == event.Anthropic && len(r.Turns) > 0 && s.Window.emitted {
		s.Window.Stale = true
	}
	for _, turn := range r.Turns {
		if turn.JSON == "" {
			turn.JSON = r.Message
		}
		s.Window.add(turn, len(s.Open) > 0)
	}
	s.acceptCalls(r)
}

func (s *State) acceptCalls(r *Row) {
	// Call IDs can repeat across turns, so the old calls close before the new ones open.
	s.Open = slices.DeleteFunc(s.Open, func(c Call) bool {
		answered := slices.Contains(r.Answered, c.ID)
		if answered && c.Decision == Review { // the conversation has moved on, which denies it
			c.Decision, c.Expires = Block, 0
			replace(s.Calls, c)
		}
		return answered
	})
	for _, call := range r.Calls {
		if r.Control == event.Approval {
			replace(s.Calls, call)
			replace(s.Open, call)
		} else if s.Calls = append(s.Calls, call); call.Decision != Block {
			s.Open = append(s.Open, call)
		}
	}
}

// replace puts a new verdict on a call in place of its old one, which is near the end.
func replace(calls []Call, call Call) {
	for i, old := range slices.Backward(calls) {
		if old.ID == call.ID && old.Seq == call.Seq {
			calls[i] = call
			return
		}
	}
}

// Settle applies the rest of a row.
func (s *State) Settle(r *Row) {
	if r.Rewrite != nil {
		s.Window.rewrite(r.Rewrite)
	}
	if r.Recall != nil {
		s.Window.recall(*r.Recall)
	}
	if r.Budget > 0 {
		s.Window.emitted, s.Window.Stale = true, false
	}
}

// SeqOf returns the Seq of the applied event with this ID, or zero.
func (s *State) SeqOf(eventID string) int { return s.applied[eventID] }

func (s *State) partition(p Position) int {
	return slices.IndexFunc(s.latest, func(q Position) bool { return q.Topic == p.Topic && q.Partition == p.Partition })
}

// Passed reports whether the session has a row for p, or for a later offset of its partition.
func (s *State) Passed(p Position) bool {
	i := s.partition(p)
	return i >= 0 && s.latest[i].Offset >= p.Offset
}

// Split reports whether the session has rows from another partition of p's topic, which leaves its order unknown.
func (s *State) Split(p Position) bool {
	return slices.ContainsFunc(s.latest, func(q Position) bool { return q.Topic == p.Topic && q.Partition != p.Partition })
}
