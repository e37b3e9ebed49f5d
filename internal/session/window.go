package session

import (
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/wire"
)

// Marks describe a turn.
type Marks uint16

// The marks.
const (
	Continues    Marks = 1 << iota // it stays or goes with the turn before it
	Calling                        // it holds tool calls
	Signed                         // it holds thinking, signed over everything before it
	Reasoning                      // it is a reasoning item, valid only before the model's own answer
	Joins                          // it is the rest of an Anthropic message that held tool results
	Written                        // Weir wrote it
	Note                           // it is the note that stands for compacted turns
	Recalled                       // it quotes older turns for the newest user message
	Configured                     // it holds the profile's instructions
	Cut                            // it was shortened or cleared
	Constraining                   // a constraint was taken from it
	Unfinished                     // it may be the start of an attack that a later message completes
	Outdated                       // it states a constraint that has ended
	Cl100k                         // its Tokens were counted in that encoding, and not in o200k
)

// A Turn is a message as it goes to the provider.
type Turn struct {
	Seq    int
	Role   event.Role
	JSON   string // in a Row, "" stands for the row's Message
	Tokens int
	Marks  Marks
}

// Is reports whether the turn has any of the marks.
func (t Turn) Is(marks Marks) bool { return t.Marks&marks != 0 }

// A Window is what the model sees. Between rewrites it only grows, which keeps a provider's prefix cache warm.
type Window struct {
	Turns []Turn
	// History has every turn that came from an event, in order.
	History []Turn
	Epoch   int
	// Summary and ConstraintsOmitted describe the current note.
	Summary            []Line
	ConstraintsOmitted int
	// Stale says that the next context cannot extend the last: the note no longer agrees with the constraints, or
	// Anthropic's system field, which comes before every message, has grown.
	Stale bool

	emitted bool // there has been a context
}

// A Rewrite replaces the window's turns, and starts an epoch.
type Rewrite struct {
	Turns              []Ref
	Summary            []Line
	ConstraintsOmitted int
}

// A Ref is a turn of a rewritten window: a kept one, so that its text is not stored twice, or a new one.
type Ref struct {
	Kept int // 1 + its index before the rewrite
	Turn
}

// A Line is one sentence of a summary.
type Line struct {
	Seq   int
	Role  event.Role
	Text  string
	Score float32
}

func (w *Window) add(t Turn, callsOpen bool) {
	if w.Turns == nil {
		const few = 8 // spares the first three rounds of growth
		both := make([]Turn, 2*few)
		w.Turns, w.History = both[:0:few], both[few:few]
	}
	if !t.Is(Written | Joins) {
		w.History = append(w.History, t)
	}
	// Nothing may come between a call and its result, or between reasoning and its answer.
	if at := len(w.Turns) - 1; t.Role == event.System && at >= 0 && (callsOpen || w.Turns[at].Is(Reasoning)) {
		for at > 0 && w.Turns[at].Is(Continues) {
			at--
		}
		w.Turns = slices.Insert(w.Turns, at, t)
		return
	}
	if t.Role != event.Assistant || t.Is(Written) {
		for len(w.Turns) > 0 && w.Turns[len(w.Turns)-1].Is(Reasoning) {
			w.Turns = w.Turns[:len(w.Turns)-1]
		}
	}
	if t.Role == event.User && !t.Is(Joins) {
		w.dropRecall()
	}
	w.Turns = append(w.Turns, t)
}

// dropRecall removes what was recalled for the last user message, unless thinking was signed over it.
func (w *Window) dropRecall() {
	for i := len(w.Turns) - 1; i >= 0 && !w.Turns[i].Is(Signed); i-- {
		if w.Turns[i].Is(Recalled) {
			w.Turns = slices.Delete(w.Turns, i, i+1)
			return
		}
	}
}

// outdate marks the turns that state a constraint which has ended, so that none is brought back as if it held.
func (w *Window) outdate(c Constraint) {
	quoted := jsontree.Quote(c.Text)
	words := quoted[1 : len(quoted)-1]
	from, _ := slices.BinarySearchFunc(w.History, c.Seq, func(t Turn, seq int) int { return t.Seq - seq })
	for _, turns := range [][]Turn{w.History[from:], w.Turns} {
		for i, t := range turns {
			if t.Is(Constraining) && (t.Seq == c.Seq || t.Seq > c.Seq && strings.Contains(t.JSON, words)) {
				turns[i].Marks |= Outdated
			}
		}
	}
	shown := slices.ContainsFunc(w.Turns, func(t Turn) bool { return t.Seq == c.Seq && !t.Is(Written|Cut) })
	w.Stale = w.Stale || !shown // the note has it
}

// recall puts t just before the newest turn, a user's.
func (w *Window) recall(t Turn) { w.Turns = slices.Insert(w.Turns, len(w.Turns)-1, t) }

func (w *Window) rewrite(r *Rewrite) {
	turns := make([]Turn, len(r.Turns))
	for i, ref := range r.Turns {
		if turns[i] = ref.Turn; ref.Kept > 0 {
			turns[i] = w.Turns[ref.Kept-1]
		}
	}
	if w.emitted {
		w.Epoch++
	}
	w.Turns, w.Summary, w.ConstraintsOmitted = turns, r.Summary, r.ConstraintsOmitted
}

// Omitted returns how many messages of the history are not in the window.
func (w *Window) Omitted() int {
	n := len(w.History)
	for _, t := range w.Turns {
		if !t.Is(Written | Joins) {
			n--
		}
	}
	return n
}

// Fields is the stored form.
func (t *Turn) Fields(c *wire.Codec) {
	wire.Int(c, 1, &t.Seq)
	wire.String(c, 2, &t.Role)
	wire.String(c, 3, &t.JSON)
	wire.Int(c, 4, &t.Tokens)
	wire.Int(c, 5, &t.Marks)
}

// Fields is the stored form. Its own tags start high, to leave room for Turn's.
func (r *Ref) Fields(c *wire.Codec) {
	r.Turn.Fields(c)
	wire.Int(c, 100, &r.Kept)
}

// Fields is the stored form.
func (r *Rewrite) Fields(c *wire.Codec) {
	wire.List(c, 1, &r.Turns)
	wire.List(c, 2, &r.Summary)
	wire.Int(c, 3, &r.ConstraintsOmitted)
}

// Fields is the stored form.
func (l *Line) Fields(c *wire.Codec) {
	wire.Int(c, 1, &l.Seq)
	wire.String(c, 2, &l.Role)
	wire.String(c, 3, &l.Text)
	wire.Float(c, 4, &l.Score)
}
