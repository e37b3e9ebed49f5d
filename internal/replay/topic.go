package replay

import (
	"context"
	"slices"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Store is Postgres.
type Store interface {
	engine.Store
	SessionsOf(ctx context.Context, user engine.Subject) ([]string, error)
}

// A Topic is a range of the input topic, all of whose inputs have had their records.
type Topic struct {
	Store Store
	// Engine has the policy to run. Its Store is not used.
	Engine engine.Options
	Read   func(context.Context) Batches
	// Number is the topic's, and From the range's first offset in each partition.
	Number    uint64
	From      []int64
	Retention time.Duration
}

// expired reports whether the rows of something published then may be gone.
func (t *Topic) expired(published time.Time) bool { return time.Since(published) > t.Retention }

// share is the memory for each of the stored sessions, the engine's and the scratch.
func (t *Topic) share() int { return t.Engine.CacheBytes / 3 }

func (t *Topic) history(keep func(*session.Row) bool) *history {
	return &history{store: t.Store, keep: keep, limit: t.share()}
}

// earlier reports whether a row is from before the range.
func (t *Topic) earlier(row *session.Row) bool {
	return row.Topic != t.Number || int(row.Partition) >= len(t.From) || row.Offset < t.From[row.Partition]
}

// Compare reports each input against its stored row. It only reads the store.
func (t *Topic) Compare(ctx context.Context, report *Report) error {
	o := &overlay{Topic: t, scratch: newScratch(t.share()), batch: map[session.ID]*past{}, usage: map[engine.Period]engine.Usage{}}
	defer o.scratch.close()
	options, stored := t.Engine, map[session.Position]*brief{}
	if options.Store, options.CacheBytes = o, t.share(); t.Engine.Authenticate != nil {
		options.Authenticate = func(ctx context.Context, raw *engine.Raw) (*pipeline.Credentials, error) {
			return t.authenticate(ctx, raw, stored[raw.Position] != nil)
		}
	}
	e := engine.New(options)
	return t.history(t.earlier).each(ctx, t.Read, func(inputs []input) error {
		o.advance(inputs)
		clear(stored)
		all := len(inputs)
		inputs = slices.DeleteFunc(inputs, func(in input) bool {
			stored[in.Position] = in.briefs[in.Position]
			return stored[in.Position] == nil && t.expired(in.Published)
		})
		report.Expired += all - len(inputs)
		outputs, err := process(ctx, e, inputs)
		for i := 0; err == nil && i < len(outputs); i++ {
			// An input with no row was turned away before it reached its session: for its token, which the candidate
			// sees in the same way, or as a reject.
			switch after, before := outputs[i], stored[outputs[i].Position]; {
			case after.Erased:
				report.Erased++
			case before != nil:
				err = report.compare(inputs[i].id, before, after)
			case after.Row.Decision == session.Reject:
				report.Compared, report.Rejected = report.Compared+1, report.Rejected+1
			case after.Row.Refused:
				report.Compared++
			default:
				err = report.compare(inputs[i].id, &brief{Outcome: Outcome{Decision: session.Reject}}, after)
			}
		}
		return err
	})
}

// authenticate applies a token's revocation only to the inputs that have no row, which are those that came after it.
func (t *Topic) authenticate(ctx context.Context, raw *engine.Raw, stored bool) (*pipeline.Credentials, error) {
	c, err := t.Engine.Authenticate(ctx, raw)
	if err != nil || stored || c == nil || c.TokenID == "" {
		return c, err
	}
	bans, _, err := t.Store.Bans(ctx, func() []engine.Subject {
		return []engine.Subject{{Kind: engine.OfToken, Tenant: c.Tenant, Name: c.TokenID}}
	})
	if len(bans) > 0 {
		c = &pipeline.Credentials{Problem: pipeline.RevokedToken}
	}
	return c, err
}
