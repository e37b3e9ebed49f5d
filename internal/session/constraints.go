package session

import (
	"slices"
	"strconv"

	"weir/internal/jsontree"
	"weir/internal/wire"
)

// A Constraint is something that the user said later turns must respect, in their own sanitized words.
type Constraint struct {
	// Seq is the event that stated it, and N its place among that event's.
	Seq, N     int
	Text, Kind string
	Score      float32
	Operator   bool // an operator added it, so no turn holds it
}

// ID names the constraint within its session.
func (k *Constraint) ID() string { return strconv.Itoa(k.Seq) + "." + strconv.Itoa(k.N) }

// Why a constraint is no longer active.
const (
	Replaced  = "replaced"
	Withdrawn = "withdrawn"
	Removed   = "removed" // by an operator
	Evicted   = "evicted" // to keep the list within its limit
)

// A Retirement ends a constraint.
type Retirement struct {
	Seq, N int
	Status string
}

// Constraints are a session's.
type Constraints struct {
	Active  []Constraint // oldest first
	Quoted  []string     // the Text of each as JSON, which every context repeats
	Evicted int
}

// apply returns the constraints that no longer hold. An evicted one still does.
func (cs *Constraints) apply(retired []Retirement, added []Constraint) (ended []Constraint) {
	for _, c := range added {
		cs.Active, cs.Quoted = append(cs.Active, c), append(cs.Quoted, jsontree.Quote(c.Text))
	}
	for _, r := range retired {
		i := slices.IndexFunc(cs.Active, func(c Constraint) bool { return c.Seq == r.Seq && c.N == r.N })
		if i < 0 {
			continue
		}
		if r.Status == Evicted {
			cs.Evicted++
		} else {
			ended = append(ended, cs.Active[i])
		}
		cs.Active, cs.Quoted = slices.Delete(cs.Active, i, i+1), slices.Delete(cs.Quoted, i, i+1)
	}
	return ended
}

// Fields is the stored form.
func (k *Constraint) Fields(c *wire.Codec) {
	wire.Int(c, 1, &k.Seq)
	wire.Int(c, 2, &k.N)
	wire.String(c, 3, &k.Text)
	wire.String(c, 4, &k.Kind)
	wire.Float(c, 5, &k.Score)
	wire.Bool(c, 6, &k.Operator)
}

// Fields is the stored form.
func (r *Retirement) Fields(c *wire.Codec) {
	wire.Int(c, 1, &r.Seq)
	wire.Int(c, 2, &r.N)
	wire.String(c, 3, &r.Status)
}
