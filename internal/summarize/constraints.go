package summarize

import (
	"cmp"
	"slices"

	"weir/internal/session"
	"weir/internal/summarize/constraint"
)

// A Ledger works out what new statements do to a session's constraints. It caches their topics.
type Ledger struct {
	ids    [][2]int
	topics []constraint.Topic
	last   int // the Seq of the last row that it was given
}

// Stated reports whether the row's event stated a constraint, even one that only repeats another.
func (l *Ledger) Stated(row *session.Row) bool { return l.last == row.Seq }

// sync makes the topics those of the active constraints, which only ever lose items or gain them at the end.
func (l *Ledger) sync(active []session.Constraint) {
	for i, c := range active {
		id := [2]int{c.Seq, c.N}
		for i < len(l.ids) && l.ids[i] != id {
			l.ids, l.topics = slices.Delete(l.ids, i, i+1), slices.Delete(l.topics, i, i+1)
		}
		if i == len(l.ids) {
			l.ids, l.topics = append(l.ids, id), append(l.topics, constraint.TopicOf(c.Text, c.Kind))
		}
	}
	l.ids, l.topics = l.ids[:len(active)], l.topics[:len(active)]
}

// Record adds to the row the constraints that the statements make and end, keeping at most limit active.
func (l *Ledger) Record(row *session.Row, active []session.Constraint, statements []constraint.Statement, limit int) {
	// A change of mind is about something recent, and comparing with all would make long sessions slow.
	// A withdrawal is rare, and names what it ends, so it may reach any.
	const compared, justSaid = 96, 4 // constraints; events
	l.sync(active)
	l.last = row.Seq
	gone := map[int]bool{}
	retire := func(i int, status string) {
		if !gone[i] {
			row.Retired, gone[i] = append(row.Retired, session.Retirement{Seq: active[i].Seq, N: active[i].N, Status: status}), true
		}
	}
	for _, s := range statements {
		topic, from := constraint.TopicOf(s.Text, s.Kind), max(0, len(active)-compared)
		if s.Withdraws {
			from = 0
		}
		ended, repeat := constraint.Supersedes(topic, l.topics[from:len(active)])
		ended = slices.DeleteFunc(ended, func(i int) bool {
			return row.Seq-active[from+i].Seq > justSaid && from+i < len(active)-1 && !topic.Reaches(&l.topics[from+i])
		})
		for _, i := range ended {
			if s.Withdraws {
				retire(from+i, session.Withdrawn)
			} else {
				retire(from+i, session.Replaced)
			}
		}
		if !s.Withdraws && (!repeat || len(ended) > 0) {
			c := session.Constraint{Seq: row.Seq, N: len(row.Constraints) + 1, Text: s.Text, Kind: s.Kind, Score: s.Score, Operator: row.Control != ""}
			row.Constraints = append(row.Constraints, c)
			l.ids, l.topics = append(l.ids, [2]int{c.Seq, c.N}), append(l.topics, topic)
		}
	}
	excess := len(active) + len(row.Constraints) - len(gone) - limit
	if excess <= 0 {
		return
	}
	order := make([]int, len(active))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(Importance(active[a]), Importance(active[b])) })
	for _, i := range order[:min(excess+limit/10, len(order))] { // a tenth at once, so that this sort is rare
		retire(i, session.Evicted)
	}
}
