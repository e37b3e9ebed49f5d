package replay

import (
	"cmp"
	"context"

	"weir/internal/engine"
	"weir/internal/session"
)

// A File runs the inputs of a file under the candidate, with sessions in memory as scan has them.
type File struct {
	Candidate *engine.Engine
	// Tombstones may be nil.
	Tombstones engine.Store
}

// Compare reports the inputs of the baseline's next outputs.
func (f File) Compare(ctx context.Context, baseline []*engine.Output, report *Report) (err error) {
	var bans engine.Bans
	if f.Tombstones != nil {
		bans, _, err = f.Tombstones.Bans(ctx, func() (subjects []engine.Subject) {
			for _, o := range baseline {
				subjects = append(subjects, subjectsOf(o.ID, o.UserID)...)
			}
			return subjects
		})
		if err != nil {
			return err
		}
	}
	var before []*engine.Output
	var raws []engine.Raw
	for _, o := range baseline {
		// A file has no offsets, so a user's tombstone covers all that is theirs.
		if bans.Has(engine.OfSession, o.ID.Tenant, o.ID.Session) || bans.Has(engine.OfUser, o.ID.Tenant, o.UserID) {
			report.Erased++
		} else {
			before, raws = append(before, o), append(raws, o.Raw)
		}
	}
	after, err := f.Candidate.Process(ctx, raws)
	if err != nil {
		return err
	}
	defer after.Release()
	for i := 0; err == nil && i < len(before); i++ {
		err = report.compare(cmp.Or(before[i].ID, after.Outputs[i].ID), briefOf(before[i].Row), after.Outputs[i])
	}
	return err
}

func subjectsOf(id session.ID, user string) []engine.Subject {
	return []engine.Subject{{Kind: engine.OfSession, Tenant: id.Tenant, Name: id.Session}, {Kind: engine.OfUser, Tenant: id.Tenant, Name: user}}
}
