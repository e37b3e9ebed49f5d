//go:build linux

package faults

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"weir/internal/session"
	"weir/internal/stream"
)

// names has the default topics and group, which the suite leaves as they are.
var names = stream.Defaults()

// Evidence is what the databases hold after a run.
type evidence interface {
	// sessions returns what Postgres has of each.
	sessions(ctx context.Context, ids []session.ID) ([]stored, error)
	// auditRows gives each row of audit_events to each.
	auditRows(ctx context.Context, each func(auditRow)) error
	// restores counts the rows of audit_restores by session ID.
	restores(ctx context.Context) (map[string]int, error)
	// remaining counts the rows, in any table of Postgres, of an erased session.
	remaining(ctx context.Context, id session.ID) (int64, error)
}

// stored is a session in Postgres.
type stored struct {
	rows []*session.Row
	// damage is why its log cannot be read.
	damage error
	// These are from the views. The constraints are the active ones, sorted.
	events      int
	constraints []string
}

type auditRow struct {
	session.Position
	outcome
	sessionID, userID, inputHash string
}

// A checker compares a finished run with what it should have been.
type checker struct {
	*ledger
	*verdict
	evidence
	hash func(tenant, purpose, text string) string
	// These count what the guarantee's exceptions applied to.
	repeated, splitSessions atomic.Int64
}

func (k *checker) check(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for some := range slices.Chunk(k.conversations, 200) {
		group.Go(func() error { return k.checkSessions(ctx, some) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return k.checkAudit(ctx)
}

func idsOf(conversations []*conversation) (ids []session.ID) {
	for _, c := range conversations {
		ids = append(ids, idOf(c.n))
	}
	return ids
}

func (k *checker) checkSessions(ctx context.Context, conversations []*conversation) error {
	all, err := k.sessions(ctx, idsOf(conversations))
	if err != nil {
		return err
	}
	for i, c := range conversations {
		order, chains := c.inputs, [][]*input{c.inputs}
		if c.split(every) {
			k.splitSessions.Add(1)
			order, chains = k.appliedOrder(c, all[i].rows), byPartition(c.inputs)
		}
		m := k.model(c, order, all[i].rows)
		for _, in := range c.inputs {
			in.outcome = m.turns[in.turn].outcome
		}
		k.checkRecords(c, m, chains)
		k.checkRestores(c, m)
		if c.erasure == nil {
			k.checkState(m, all[i])
			continue
		}
		k.count(staysErased, 1)
		if left, err := k.remaining(ctx, m.ID); err != nil {
			return err
		} else if left > 0 {
			k.fail(staysErased, "%s still has %d rows in Postgres", m.ID.Session, left)
		}
	}
	return nil
}

func byPartition(inputs []*input) [][]*input {
	chains := map[int32][]*input{}
	for _, in := range inputs {
		chains[in.Partition] = append(chains[in.Partition], in)
	}
	return slices.Collect(maps.Values(chains))
}

// appliedOrder returns a split session's inputs as its rows have them, and then those with no row. Any order will
// do that keeps each partition's own.
func (k *checker) appliedOrder(c *conversation, rows []*session.Row) []*input {
	rank := func(in *input) uint {
		return uint(slices.IndexFunc(rows, func(row *session.Row) bool { return row.Position == in.Position })) // none is last
	}
	order := slices.SortedStableFunc(slices.Values(c.inputs), func(a, b *input) int { return cmp.Compare(rank(a), rank(b)) })
	latest := map[int32]int32{}
	for _, in := range order[:min(len(rows), len(order))] {
		if in.turn < latest[in.Partition] {
			k.fail(foldedState, "%s has turn %d after turn %d of the same partition", idOf(c.n).Session, in.turn, latest[in.Partition])
		}
		latest[in.Partition] = in.turn
	}
	return order
}

func (k *checker) checkState(m *model, got stored) {
	k.count(foldedState, 1)
	name := m.ID.Session
	if got.damage != nil {
		k.fail(foldedState, "%s cannot be read: %v", name, got.damage)
		return
	}
	for i, row := range got.rows[:min(len(got.rows), len(m.rows))] {
		if encode(row) != m.rows[i] {
			k.fail(foldedState, "%s: row %d (%s, %s, seq %d, from %d/%d) %s", name, i+1, row.EventID, row.Decision, row.Seq, row.Partition, row.Offset, difference(row, m.rows[i]))
			return
		}
	}
	var constraints []string
	for _, c := range m.Constraints.Active {
		constraints = append(constraints, c.Text)
	}
	switch slices.Sort(constraints); {
	case len(got.rows) != len(m.rows):
		k.fail(foldedState, "%s has %d rows, and its inputs give %d", name, len(got.rows), len(m.rows))
	case got.events != m.Seq:
		k.fail(foldedState, "%s has %d events in the sessions view, and its inputs give %d", name, got.events, m.Seq)
	case !slices.Equal(got.constraints, constraints):
		k.fail(foldedState, "%s has %q in the constraints view, and its inputs give %q", name, got.constraints, constraints)
	}
}

// checkRestores checks the values that were read as records came. That there was one was checked then.
func (k *checker) checkRestores(c *conversation, m *model) {
	k.count(restoresOnReceipt, len(c.restored))
	for name, got := range c.restored {
		if want := m.Vault.ByPlaceholder(name); want == nil || want.Text != got {
			k.fail(restoresOnReceipt, "%s: %s restored to %q, which its inputs do not give", m.ID.Session, name, got)
		}
	}
}

// checkRecords matches each record with the next delivery of some chain: inputs whose order Kafka keeps.
func (k *checker) checkRecords(c *conversation, m *model, chains [][]*input) {
	var due [][]delivery
	for _, chain := range chains {
		due = append(due, k.deliveries(chain))
		k.repeated.Add(int64(len(due[len(due)-1]) - len(chain)))
	}
	k.count(oneRecord, len(c.inputs))
	name, gone := m.ID.Session, false
	for i, got := range c.receipts {
		mayBeErased := c.erasure != nil && i >= c.erasure.received
		chain := slices.IndexFunc(due, func(chain []delivery) bool {
			if len(chain) == 0 {
				return false
			}
			want := &m.turns[chain[0].turn]
			return got.digest == want.digest || mayBeErased && slices.Contains(want.afterErasure, got.digest)
		})
		if chain < 0 {
			k.fail(oneRecord, "%s: record %d is %v, %s", name, i+1, got.outcome, m.describe(got, due))
			return
		}
		d := due[chain][0]
		due[chain] = due[chain][1:]
		if want := &m.turns[d.turn]; !slices.Contains(want.afterErasure, got.digest) {
			if gone || c.erasure != nil && (int(d.turn) >= c.erasure.turn || d.pass >= c.erasure.pass) {
				k.fail(staysErased, "%s: record %d, %v, shows the session after its erasure", name, i+1, got.outcome)
			}
			gone = gone || want.erases
		} else {
			gone = true
		}
	}
	if missing := slices.Concat(due...); len(missing) > 0 {
		k.fail(oneRecord, "%s lacks %d records, such as that of turn %d at %d/%d", name, len(missing), missing[0].turn, missing[0].Partition, missing[0].Offset)
		return
	}
	reported := slices.ContainsFunc(c.receipts, func(r receipt) bool { return r.split })
	if reported && len(chains) == 1 || !reported && c.split(func(in *input) bool { return m.turns[in.turn].applied }) {
		k.fail(oneRecord, "%s is on %d partitions, and that it is split is reported: %t", name, len(chains), reported)
	}
}

// describe says how a record differs from those that were due.
func (m *model) describe(got receipt, due [][]delivery) string {
	var next []outcome
	for _, chain := range due {
		if len(chain) > 0 {
			next = append(next, m.turns[chain[0].turn].outcome)
		}
	}
	if slices.Contains(next, got.outcome) {
		return "which was due, but with other content"
	}
	return fmt.Sprint("where those due were ", next)
}

func (k *checker) checkAudit(ctx context.Context) error {
	unaudited := k.byPosition()
	k.count(auditMatches, len(unaudited))
	err := k.auditRows(ctx, func(row auditRow) {
		at, known := unaudited[row.Position]
		delete(unaudited, row.Position)
		switch {
		case !known:
			k.fail(auditMatches, "%d/%d (%q) has a row too many", row.Partition, row.Offset, row.sessionID)
		case at.erasure != nil && row.sessionID+row.eventID+row.userID+row.inputHash != "":
			k.fail(staysErased, "%s: the audit row of turn %d is still linked to it", idOf(at.n).Session, at.turn)
		case at.erasure == nil && (row.sessionID != idOf(at.n).Session || row.outcome != at.outcome):
			k.fail(auditMatches, "%s: turn %d is %v, and its row says %q, %v", idOf(at.n).Session, at.turn, at.outcome, row.sessionID, row.outcome)
		}
	})
	if err != nil {
		return err
	}
	for _, at := range unaudited {
		k.fail(auditMatches, "%s: turn %d at %d/%d has no row", idOf(at.n).Session, at.turn, at.Partition, at.Offset)
	}
	restores, err := k.restores(ctx)
	if err != nil {
		return err
	}
	for _, c := range k.conversations {
		// A request that got no answer may have got as far as its row.
		if name := idOf(c.n).Session; c.erasure != nil && restores[name] > 0 {
			k.fail(staysErased, "%s still has %d rows in audit_restores", name, restores[name])
		} else if c.erasure == nil && (restores[name] < c.answered || restores[name] > c.asked) {
			k.fail(auditMatches, "%s has %d rows in audit_restores, for %d requests and %d answers", name, restores[name], c.asked, c.answered)
		}
	}
	return nil
}
