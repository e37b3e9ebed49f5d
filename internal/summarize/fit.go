package summarize

import (
	"hash/crc32"
	"slices"

	"weir/internal/event"
	"weir/internal/session"
)

// A Request says what a context must fit.
type Request struct {
	Counter
	Strategy Strategy
	// Tokens and Bytes are the most that the context may hold; Messages too, unless it is zero.
	Tokens, Bytes, Messages int
	// Instructions is the profile's system turn, if it has one.
	Instructions *session.Turn
	// Handoff, if set, says what the receiving agent sees of the history.
	Handoff Handoff
	// Knowledge may be nil.
	Knowledge *Knowledge
	// Abstract is a summary that an LLM wrote, if one is ready.
	Abstract *session.Line
}

// cost weighs a turn in tokens, or by its share of the byte limit if that is larger, so one budget keeps both limits.
func (r *Request) cost(t session.Turn) int {
	if share := (len(t.JSON) + 1) * r.Tokens; share > t.Tokens*r.Bytes {
		return (share + r.Bytes - 1) / r.Bytes
	}
	return t.Tokens
}

func (r *Request) share(fraction float64) int { return int(fraction * float64(r.Tokens)) }

// Fit returns the changes that make the window a context: a rewrite if it must change, and a turn that quotes
// what the newest message needs. Either may be nil. The newest turn is a user's or a tool's.
func Fit(s *session.State, m *Memory, r *Request) (*session.Rewrite, *session.Turn) {
	turns := s.Window.Turns
	size, messages := replyOverhead, 0
	marks, encoding := session.Marks(0), r.Mark()
	for _, t := range turns {
		size, marks = size+r.cost(t), marks|(t.Marks^encoding)
		if t.Role != event.System && !t.Is(session.Written) {
			messages++
		}
	}
	signed, miscounted := marks&session.Signed != 0, marks&session.Cl100k != 0
	newest := turns[len(turns)-1]
	userTurn := newest.Role == event.User && !newest.Is(session.Joins|session.Written)
	limit := r.Tokens
	if signed && userTurn {
		limit = r.share(signedHighWater)
	}
	crowded := r.Messages > 0 && messages > r.Messages
	over := size > limit || crowded
	// An open tool loop needs its thinking, so new instructions wait for the user's next turn.
	signedLoop := signed && newest.Is(session.Continues)
	changed := s.Window.Stale || miscounted || r.Handoff != "" || !signedLoop && !sameInstructions(turns, r.Instructions)
	var wish *wish
	wanted := 0
	if userTurn && (r.Knowledge != nil || r.Strategy.recalls() && (over || s.Window.Omitted() > 0)) {
		wish = m.wish(s, newest, r)
		// Making room costs the cache, so it is done only for a wish that is mostly left out.
		wanted = wish.size(turns, r.Tokens)
		if !over && size+wanted > r.Tokens && size > r.share(wish.lowWater()+0.15) {
			over = wish.size(turns, r.Tokens-size) < wanted/2
		}
	}
	var d *draft
	if over || changed {
		d = newDraft(s, m, r)
		if d.wanted, d.deep = wanted, wish != nil && wish.deep; !signedLoop || changed || crowded || !d.shortenResults() {
			d.compact(over, wish.lowWater())
		}
		if size = d.size(); wish != nil {
			turns = nil
			for _, ref := range d.refs() {
				turns = append(turns, ref.Turn)
			}
		}
	}
	recall := wish.quote(turns, r.Tokens-size)
	if d == nil {
		return nil, recall
	}
	return d.rewrite(), recall
}

func sameInstructions(turns []session.Turn, want *session.Turn) bool {
	if !turns[0].Is(session.Configured) {
		return want == nil
	}
	return want != nil && (turns[0].JSON == want.JSON || turns[0].Is(session.Cut) && turns[0].Seq == fingerprint(want.JSON))
}

func fingerprint(json string) int { return int(crc32.ChecksumIEEE([]byte(json))) }

// Shares of the budget.
const (
	// lowWater is what a compaction leaves. Lower makes epochs longer and the context cheaper, and keeps fewer turns.
	lowWater = 0.5
	// signedHighWater leaves room for a tool loop, in which a compaction would cost the model its thinking.
	signedHighWater = 0.75
	// constraintShare and summaryShare bound the note.
	constraintShare = 0.5
	summaryShare    = 0.1
	// shortenedTo is what is filled when something must be cut, so that the next turn does not compact again.
	shortenedTo = 0.85
)

// A draft is a window being rewritten.
type draft struct {
	*Request
	state  *session.State
	memory *Memory
	// pinned, note and then turns make the window.
	pinned, turns []session.Ref
	note          *session.Turn
	dropped       []session.Turn
	summary       []session.Line
	headingCost   int
	omitted       int  // constraints
	deep          bool // the newest message asks about the past
	wanted        int  // tokens that could be quoted for the newest message
}

func newDraft(s *session.State, m *Memory, r *Request) *draft {
	d := &draft{Request: r, state: s, memory: m, summary: s.Window.Summary, omitted: s.Window.ConstraintsOmitted}
	d.turns = make([]session.Ref, len(s.Window.Turns))
	for i, t := range s.Window.Turns {
		d.turns[i] = session.Ref{Kept: i + 1, Turn: t}
	}
	return d
}

func (d *draft) refs() []session.Ref {
	if d.note == nil {
		return slices.Concat(d.pinned, d.turns)
	}
	return slices.Concat(d.pinned, []session.Ref{{Turn: *d.note}}, d.turns)
}

func (d *draft) total(refs []session.Ref) (size int) {
	for _, ref := range refs {
		size += d.cost(ref.Turn)
	}
	return size
}

func (d *draft) size() int {
	size := replyOverhead + d.total(d.pinned) + d.total(d.turns)
	if d.note != nil {
		size += d.cost(*d.note)
	}
	return size
}

func (d *draft) rewrite() *session.Rewrite {
	refs := d.refs()
	for i, ref := range refs {
		if ref.Kept > 0 {
			refs[i] = session.Ref{Kept: ref.Kept}
		}
	}
	return &session.Rewrite{Turns: refs, Summary: d.summary, ConstraintsOmitted: d.omitted}
}
