package summarize

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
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

// A change of mind is about something recent, and comparing with all would make long sessions slow.
// A withdrawal is rare, and names what it ends, so it may reach any.
const (
	compared                   = 96       // constraints
	adjacent, justSaid, recent = 2, 4, 12 // events
	newTask                    = 2        // later constraints that show the talk to have moved on
)

// Read records a user's message: its statements, and any change of mind that only the whole message shows.
func (l *Ledger) Read(row *session.Row, active []session.Constraint, text *detect.Text, statements []constraint.Statement, limit int) {
	if len(statements) > 0 {
		l.apply(row, active, statements)
	}
	if n := len(active); n > 0 && len(row.Retired) == 0 && (len(statements) > 0 || row.Seq-active[n-1].Seq <= recent) {
		if r := constraint.RevisionOf(text, statements); r != nil {
			l.revise(row, active, r)
		}
	}
	evict(row, active, limit)
}

// revise ends the one constraint that the message fits best, if it ends any. An operator's is left to Supersedes.
func (l *Ledger) revise(row *session.Row, active []session.Constraint, r *constraint.Revision) {
	if !l.Stated(row) {
		l.sync(active)
	}
	var ended *session.Constraint
	var best float32
	for i := max(0, len(active)-compared, r.FirstCompared(l.topics[:len(active)])); i < len(active); i++ {
		c, distance := &active[i], constraint.Distant
		if age := row.Seq - c.Seq; age <= adjacent && c.Seq == active[len(active)-1].Seq {
			distance = constraint.Adjacent
		} else if age <= recent {
			distance = constraint.Recent
		}
		if fit, ends := r.Ends(&l.topics[i], distance); ends && !c.Operator && (ended == nil || fit >= best) {
			ended, best = c, fit
		}
	}
	if ended == nil {
		return
	}
	l.last = row.Seq
	retire(row, ended, statusAfter(r.Statement))
	if !r.Withdraws && len(row.Constraints) == 0 {
		row.Constraints = append(row.Constraints, session.Constraint{Seq: row.Seq, N: 1, Text: strings.Clone(r.Text), Kind: ended.Kind, Score: ended.Score})
	}
}

func statusAfter(s constraint.Statement) string {
	if s.Withdraws {
		return session.Withdrawn
	}
	return session.Replaced
}

// Record adds to the row the constraints that the statements make and end, keeping at most limit active.
func (l *Ledger) Record(row *session.Row, active []session.Constraint, statements []constraint.Statement, limit int) {
	l.apply(row, active, statements)
	evict(row, active, limit)
}

// retire ends a constraint, unless the row already does.
func retire(row *session.Row, c *session.Constraint, status string) {
	if !slices.ContainsFunc(row.Retired, func(r session.Retirement) bool { return r.Seq == c.Seq && r.N == c.N }) {
		row.Retired = append(row.Retired, session.Retirement{Seq: c.Seq, N: c.N, Status: status})
	}
}

func (l *Ledger) apply(row *session.Row, active []session.Constraint, statements []constraint.Statement) {
	l.sync(active)
	l.last = row.Seq
	for _, s := range statements {
		topic, from := constraint.TopicOf(s.Text, s.Kind), max(0, len(active)-compared)
		if s.Withdraws {
			from = 0
		}
		ended, repeat := constraint.Supersedes(topic, l.topics[from:len(active)])
		ended = slices.DeleteFunc(ended, func(i int) bool {
			old, buried := &l.topics[from+i], len(active)-(from+i) > newTask
			return row.Seq-active[from+i].Seq > justSaid && (!topic.Reaches(old) || buried && !topic.Names(old))
		})
		for _, i := range ended {
			retire(row, &active[from+i], statusAfter(s))
		}
		if !s.Withdraws && (!repeat || len(ended) > 0) {
			c := session.Constraint{Seq: row.Seq, N: len(row.Constraints) + 1, Text: s.Text, Kind: s.Kind, Score: s.Score, Operator: row.Control != ""}
			row.Constraints = append(row.Constraints, c)
			l.ids, l.topics = append(l.ids, [2]int{c.Seq, c.N}), append(l.topics, topic)
		}
	}
}

func evict(row *session.Row, active []session.Constraint, limit int) {
	excess := len(active) + len(row.Constraints) - len(row.Retired) - limit
	if excess <= 0 || len(row.Constraints) == 0 {
		return
	}
	order := make([]int, len(active))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(Importance(active[a]), Importance(active[b])) })
	for _, i := range order[:min(excess+limit/10, len(order))] { // a tenth at once, so that this sort is rare
		retire(row, &active[i], session.Evicted)
	}
}
