//go:build linux

package faults

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/wire"
)

// A world is a faultless run of the real engine in memory, which a test then damages. It is its own evidence.
type world struct {
	*ledger
	records  map[int][][]byte // by session
	stored   map[session.ID]*stored
	audit    []auditRow
	restored map[string]int
}

// Sessions of the seed that the worlds use.
const (
	plain, other, spread = 0, 1, 2
	erased               = 12
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func hash(tenant, purpose, text string) string {
	return fmt.Sprintf("%016x", digest([]byte(tenant+purpose+text)))
}

func newWorld(t *testing.T) *world {
	t.Helper()
	policy := must(loadPolicy(filepath.Join(t.TempDir(), "weir.yaml"), 0))
	w := &world{ledger: newLedger(1, policy), records: map[int][][]byte{}, stored: map[session.ID]*stored{}, restored: map[string]int{}}
	w.topics = []uint64{7}
	e := engine.New(engine.Options{Pipeline: policy, Hash: hash, Position: func(raw engine.Raw) string {
		return fmt.Sprintf(`{"topic":"chat.events","partition":%d,"offset":%d}`, raw.Position.Partition, raw.Position.Offset)
	}})
	for n := range erased + 1 {
		id, s := idOf(n), new(stored)
		for turn, event := range script(w.seed, n) {
			partition := int32(0)
			if n == spread {
				partition = int32(turn % 2)
			}
			in := w.publish(n, event, partition)
			in.Offset, in.published = int64(w.events), 1.7e12+int64(w.events)
			raw := engine.Raw{Key: []byte(id.Session), Value: event.value, Position: in.Position, Published: time.UnixMilli(in.published)}
			output := must(e.Process(t.Context(), []engine.Raw{raw})).Outputs[0]
			row := new(session.Row)
			must(wire.Read(encode(output.Row), row))
			if row.Decision != session.Reject || row.InputHash != "" || row.Error.Code == "unknown_call" {
				s.rows = append(s.rows, row)
			}
			w.records[n] = append(w.records[n], bytes.Clone(output.Record))
			w.audit = append(w.audit, auditRow{Position: in.Position})
			if fate := fateOf(n); fate == kept || fate == erasable {
				w.audit[len(w.audit)-1] = auditRow{in.Position, outcome{pipeline.EventID(row), string(row.Decision), row.Seq}, id.Session, userOf(n), "hash"}
				w.stored[id] = s
			}
		}
		state := engine.Fold(id, engine.Log{Rows: s.rows})
		for _, c := range state.Constraints.Active {
			s.constraints = append(s.constraints, c.Text)
		}
		slices.Sort(s.constraints)
		s.events = state.Seq
		for _, name := range placeholder.FindAll(bytes.Join(w.records[n], nil), -1) {
			w.conversations[n].restored[string(name)] = state.Vault.ByPlaceholder(string(name)).Text
		}
	}
	return w
}

func (w *world) sessions(_ context.Context, ids []session.ID) ([]stored, error) {
	all := make([]stored, len(ids))
	for i, id := range ids {
		if s := w.stored[id]; s != nil {
			all[i] = *s
		}
	}
	return all, nil
}

func (w *world) auditRows(_ context.Context, each func(auditRow)) error {
	for _, row := range w.audit {
		each(row)
	}
	return nil
}

func (w *world) restores(context.Context) (map[string]int, error) { return w.restored, nil }

func (w *world) remaining(ctx context.Context, id session.ID) (int64, error) {
	return int64(len(must(w.sessions(ctx, []session.ID{id}))[0].rows)), nil
}

// rewindOver moves the group back over the last n events of the plain session, and no others, and repeats their records.
func (w *world) rewindOver(n int) {
	inputs, records := w.conversations[plain].inputs, w.records[plain]
	end := inputs[len(inputs)-1].Offset + 1
	w.rewinds = append(w.rewinds, rewind{from: map[int32]int64{0: end}, to: map[int32]int64{0: end - int64(n)}})
	w.policies = append(w.policies, w.policies[0])
	w.records[plain] = append(records, records[len(records)-n:]...)
}

// swap exchanges two items, the second so many after the first.
func swap[T any](list []T, i, distance int) { list[i], list[i+distance] = list[i+distance], list[i] }

func TestTheCheckerNoticesEachKindOfDamageAndNoOther(t *testing.T) {
	const nothing = promises
	last := func(records [][]byte) []byte { return records[len(records)-1] }
	for _, c := range []struct {
		damage string
		breaks promise
		do     func(*world)
	}{
		{"none", nothing, func(*world) {}},
		{"a record is lost", oneRecord, func(w *world) { w.records[plain] = slices.Delete(w.records[plain], 2, 3) }},
		{"the last record is lost", oneRecord, func(w *world) { w.records[plain] = w.records[plain][:len(w.records[plain])-1] }},
		{"a record comes twice", oneRecord, func(w *world) { w.records[plain] = append(w.records[plain], last(w.records[plain])) }},
		{"two records change places", oneRecord, func(w *world) { swap(w.records[plain], 1, 1) }},
		{"a record has other content", oneRecord, func(w *world) {
			w.records[plain][0] = bytes.Replace(w.records[plain][0], []byte(`"epoch":0`), []byte(`"epoch":1`), 1)
		}},

		{"a rewind repeats its records", nothing, func(w *world) { w.rewindOver(3) }},
		{"a rewind repeats too few", oneRecord, func(w *world) { w.rewindOver(3); w.rewinds[0].to[0]-- }},
		{"a rewind repeats too many", oneRecord, func(w *world) { w.rewindOver(3); w.rewinds[0].to[0]++ }},
		{"a rewind repeats a record that it did not pass", oneRecord, func(w *world) {
			w.rewindOver(3)
			w.records[other] = append(w.records[other], last(w.records[other]))
		}},
		{"a split session's partitions overtake each other", nothing, func(w *world) { swap(w.records[spread], 0, 1) }},
		{"a split session loses one partition's order", oneRecord, func(w *world) { swap(w.records[spread], 0, 2) }},

		{"a row is lost", foldedState, func(w *world) { s := w.stored[idOf(plain)]; s.rows = s.rows[:len(s.rows)-1] }},
		{"a row is stored twice", foldedState, func(w *world) { s := w.stored[idOf(plain)]; s.rows = append(s.rows, s.rows[0]) }},
		{"a row has another value", foldedState, func(w *world) { w.stored[idOf(plain)].rows[0].Values[0].Text += "x" }},
		{"a row is of a policy that was not in force", foldedState, func(w *world) { w.stored[idOf(plain)].rows[0].Policy = "later" }},
		{"a split session loses an update", foldedState, func(w *world) { s := w.stored[idOf(spread)]; s.rows = s.rows[:len(s.rows)-1] }},
		{"a log cannot be read", foldedState, func(w *world) { w.stored[idOf(plain)].damage = wire.ErrCorrupt }},
		{"the sessions view is behind", foldedState, func(w *world) { w.stored[idOf(plain)].events-- }},
		{"the constraints view has one more", foldedState, func(w *world) { s := w.stored[idOf(plain)]; s.constraints = append(s.constraints, "More.") }},

		{"a placeholder restores to another value", restoresOnReceipt, func(w *world) {
			for name := range w.conversations[plain].restored {
				w.conversations[plain].restored[name] = "someone else's"
			}
		}},

		{"an audit row is lost", auditMatches, func(w *world) { w.audit = w.audit[1:] }},
		{"an audit row is there twice", auditMatches, func(w *world) { w.audit = append(w.audit, w.audit[0]) }},
		{"an audit row has another decision", auditMatches, func(w *world) { w.audit[0].decision = "duplicate" }},
		{"a restore is not audited", auditMatches, func(w *world) { w.conversations[plain].asked, w.conversations[plain].answered = 1, 1 }},

		{"an erased session is in Postgres", staysErased, func(w *world) { w.stored[idOf(erased)] = w.stored[idOf(plain)] }},
		{"an erased session's audit row names its user", staysErased, func(w *world) { w.audit[len(w.audit)-1].userID = userOf(erased) }},
		{"an erased session's restore is kept", staysErased, func(w *world) { w.restored[idOf(erased).Session] = 1 }},
		{"a session goes on after its erasure", staysErased, func(w *world) { w.conversations[erased].erasure.turn = 1 }},
		{"a session is refused before its erasure", oneRecord, func(w *world) { w.conversations[erased].erasure.received = len(w.records[erased]) }},
	} {
		t.Run(c.damage, func(t *testing.T) {
			w := newWorld(t)
			c.do(w)
			for n, records := range w.records {
				for _, record := range records {
					w.receive([]byte(idOf(n).Session), record)
				}
			}
			k := &checker{ledger: w.ledger, verdict: new(verdict), evidence: w, hash: hash}
			if err := k.check(t.Context()); err != nil {
				t.Fatal(err)
			}
			for p := range promises {
				if broken := k.broken[p] > 0; broken != (p == c.breaks) {
					t.Errorf("%q is broken: %t %q", p, broken, k.examples[p])
				}
			}
		})
	}
}

func TestOnlyAnInputInFlightMayHaveEitherPolicy(t *testing.T) {
	before, after := new(pipeline.Pipeline), new(pipeline.Pipeline)
	l := ledger{policies: []*pipeline.Pipeline{before, after}, rewinds: []rewind{{from: map[int32]int64{0: 10}}}}
	for _, c := range []struct {
		offset int64
		pass   int32
		want   []*pipeline.Pipeline
	}{{9, 0, l.policies[:1]}, {10, 0, l.policies}, {11, 1, l.policies[1:]}} {
		if got := l.policiesOf(&input{Position: session.Position{Offset: c.offset}, pass: c.pass}); !slices.Equal(got, c.want) {
			t.Errorf("offset %d may have %d policies, or the wrong one", c.offset, len(got))
		}
	}
}
