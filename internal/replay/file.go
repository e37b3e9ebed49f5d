package replay

import (
	"cmp"
	"context"
	"strings"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
)

// A Pair runs a file under two policies, with sessions in memory as scan has them.
type Pair struct {
	Baseline, Candidate *engine.Engine
	// Tombstones may be nil.
	Tombstones engine.Store

	erased map[session.ID]bool
}

// Compare reports the file's next inputs.
func (p *Pair) Compare(ctx context.Context, raws []engine.Raw, report *Report) error {
	kept, err := p.spared(ctx, raws)
	if err != nil {
		return err
	}
	report.Erased += len(raws) - len(kept)
	before, err := p.Baseline.Process(ctx, kept)
	if err != nil {
		return err
	}
	defer before.Release()
	after, err := p.Candidate.Process(ctx, kept)
	if err != nil {
		return err
	}
	defer after.Release()
	for i := 0; err == nil && i < len(kept); i++ {
		err = report.compare(cmp.Or(before.Outputs[i].ID, after.Outputs[i].ID), before.Outputs[i].Row, after.Outputs[i])
	}
	return err
}

// spared returns the inputs that no tombstone covers. A file has no offsets, so a user's covers all that is theirs.
func (p *Pair) spared(ctx context.Context, raws []engine.Raw) (kept []engine.Raw, err error) {
	if p.Tombstones == nil {
		return raws, nil
	} else if p.erased == nil {
		p.erased = map[session.ID]bool{}
	}
	var envelopes []event.Envelope
	bans, _, err := p.Tombstones.Bans(ctx, func() (subjects []engine.Subject) {
		for _, raw := range raws {
			e, _ := event.Parse(nil, raw.Value, event.MaxLineBytes) // a bad one may still name its session
			envelopes = append(envelopes, e.Envelope)
			subjects = append(subjects, subjectsOf(session.ID{Tenant: e.Tenant, Session: e.SessionID}, e.UserID)...)
		}
		return subjects
	})
	if err != nil || envelopes == nil {
		return raws, err
	}
	for _, e := range envelopes {
		if bans.Has(engine.OfSession, e.Tenant, e.SessionID) || bans.Has(engine.OfUser, e.Tenant, e.UserID) {
			p.erased[session.ID{Tenant: strings.Clone(e.Tenant), Session: strings.Clone(e.SessionID)}] = true
		}
	}
	for i, e := range envelopes {
		if !p.erased[session.ID{Tenant: e.Tenant, Session: e.SessionID}] {
			kept = append(kept, raws[i])
		}
	}
	return kept, nil
}

func subjectsOf(id session.ID, user string) []engine.Subject {
	return []engine.Subject{{Kind: engine.OfSession, Tenant: id.Tenant, Name: id.Session}, {Kind: engine.OfUser, Tenant: id.Tenant, Name: user}}
}
