//go:build linux

package faults

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/wire"
)

// A model is what one session must be. It comes from the pipeline alone, one event at a time, with none of the
// engine's cache, batches or replay, and no store.
type model struct {
	pipeline.Session
	// rows are in the stored encoding.
	rows  []string
	turns []modelTurn
}

// A modelTurn is what one input must get.
type modelTurn struct {
	receipt
	applied, erases bool
	// afterErasure are the digests of the records that it may get in place of that one.
	afterErasure []uint64
}

// model runs a session's inputs in an order. The stored rows only settle what the documents leave open: which
// policy decided an input that was in flight while it changed.
func (k *checker) model(c *conversation, order []*input, stored []*session.Row) *model {
	m, events := &model{Session: pipeline.Session{ID: idOf(c.n)}, turns: make([]modelTurn, len(c.inputs))}, script(k.seed, c.n)
	around := &pipeline.Surroundings{Hash: k.hash, Clock: func() time.Duration { return 0 }}
	var record []byte
	for _, in := range order {
		policies, turn := k.policiesOf(in), &m.turns[in.turn]
		p := policies[len(policies)-1]
		if next := len(m.rows); next < len(stored) {
			if i := slices.IndexFunc(policies, func(p *pipeline.Pipeline) bool { return p.Version == stored[next].Policy }); i >= 0 {
				p = policies[i]
			}
		}
		parse := func() *pipeline.Input {
			parsed := &pipeline.Input{Position: in.Position, Arrived: in.published}
			p.Parse(parsed, []byte(m.ID.Session), events[in.turn].value, around)
			return parsed
		}
		render := func(s *pipeline.Session, row *session.Row) uint64 {
			record = pipeline.AppendRecord(record[:0], s, row, func() string {
				return fmt.Sprintf(`{"topic":%q,"partition":%d,"offset":%d}`, names.Topics.Events, in.Partition, in.Offset)
			})
			return digest(record)
		}
		parsed, s := parse(), &m.Session
		if parsed.Err != nil { // it belongs to no session, and is not stored
			s = &pipeline.Session{ID: session.ID{Tenant: parsed.Tenant, Session: parsed.SessionID}}
		}
		row, _ := p.Step(s, parsed, around)
		if parsed.Err == nil {
			m.rows = append(m.rows, encode(row))
		}
		turn.outcome, turn.digest = outcome{strings.Clone(pipeline.EventID(row)), string(row.Decision), row.Seq}, render(s, row)
		if turn.applied, turn.erases = row.Applied(), events[in.turn].erases; c.erasure != nil {
			blank := &pipeline.Session{ID: m.ID}
			if turn.afterErasure = []uint64{render(blank, p.Erased(parse()))}; turn.erases { // which even an erased session takes
				row, _ := p.Step(blank, parse(), around)
				turn.afterErasure = append(turn.afterErasure, render(blank, row))
			}
		}
	}
	return m
}

func encode(row *session.Row) string { return string(wire.Append(nil, row)) }

// difference names the first field in which a stored row is not the model's. The traffic is made up, so it may be quoted.
func difference(row *session.Row, encoded string) string {
	var model session.Row
	if _, err := wire.Read(encoded, &model); err != nil {
		return err.Error()
	}
	got, want := reflect.ValueOf(*row), reflect.ValueOf(model)
	show := func(v reflect.Value) []byte {
		text, _ := json.Marshal(v.Interface()) // a hash is not text, and shows as far as it is
		return text
	}
	for i := range got.NumField() {
		if field := got.Type().Field(i); field.IsExported() && !reflect.DeepEqual(got.Field(i).Interface(), want.Field(i).Interface()) {
			return fmt.Sprintf("has the %s %.600s, and its inputs give %.600s", field.Name, show(got.Field(i)), show(want.Field(i)))
		}
	}
	return "is not what its inputs give"
}
