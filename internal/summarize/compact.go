package summarize

import (
	"slices"

	"weir/internal/event"
	"weir/internal/session"
)

// compact starts an epoch. With over set, it also shrinks the window to a share of the budget.
func (d *draft) compact(over bool, target float64) {
	d.unpack()
	d.handOff()
	d.writeNote(d.share(constraintShare), d.whole())
	if over || d.size() > d.Tokens {
		d.Strategy.shrink(d, target)
		d.writeNote(d.share(constraintShare), d.whole())
	}
	if d.size() > d.Tokens {
		d.squeeze()
	}
}

// unpack sorts the old window into instructions and turns, and discards what a new epoch makes void: the old
// note, recalled turns, and thinking, whose signatures cover the old prefix.
func (d *draft) unpack() {
	old := d.turns
	d.turns = old[:0]
	if d.Instructions != nil {
		d.pinned = append(d.pinned, session.Ref{Turn: *d.Instructions})
	}
	seen := map[string]bool{}
	for _, ref := range old {
		if ref.Marks&session.Cl100k != d.Mark() { // Chinese takes half as many tokens again in cl100k
			ref = d.edited(ref, ref.JSON)
		}
		switch {
		case ref.Is(session.Note | session.Recalled | session.Configured):
		case ref.Role == event.System:
			if !seen[ref.JSON] && (d.Handoff == "" || d.Instructions == nil) {
				d.pinned = append(d.pinned, ref)
			}
			seen[ref.JSON] = true
		case ref.Is(session.Signed):
			if json := read(ref.JSON).WithoutThinking(); json != "" {
				ref = d.edited(ref, json)
				ref.Marks &^= session.Signed
				d.turns = append(d.turns, ref)
			}
		default:
			d.turns = append(d.turns, ref)
		}
	}
}

// read parses a turn, which was valid when it was stored.
func read(json string) *event.Message {
	m, err := event.ReadMessage(json)
	if err != nil {
		panic("a stored turn is not a message: " + err.Code)
	}
	return m
}

func (d *draft) edited(ref session.Ref, json string) session.Ref {
	ref.Kept, ref.JSON, ref.Tokens = 0, json, d.Message(read(json).Root)
	ref.Marks = ref.Marks&^session.Cl100k | d.Mark()
	return ref
}

// A group is turns that stay or go together: a call, its results and its reasoning.
type group struct {
	refs []session.Ref
	cost int
	keep bool
}

// groups splits the turns, and keeps the ones that no context can do without: the newest, and the user message
// that it answers.
func (d *draft) groups() []group {
	groups := make([]group, 0, len(d.turns))
	for start := 0; start < len(d.turns); {
		end := start + 1
		for end < len(d.turns) && d.turns[end].Is(session.Continues) {
			end++
		}
		groups = append(groups, group{refs: d.turns[start:end], cost: d.total(d.turns[start:end])})
		start = end
	}
	groups[len(groups)-1].keep = true
	for i, g := range slices.Backward(groups) {
		if g.refs[0].Role == event.User && !g.refs[0].Is(session.Written) {
			groups[i].keep = true
			break
		}
	}
	return groups
}

// keepRecent keeps the newest groups that fit in room, and returns what is left of it.
func (d *draft) keepRecent(groups []group, room int) int {
	const worthShortening = 150 // tokens
	messages, optional := 0, 0
	for _, g := range groups {
		if g.keep {
			room, messages = room-g.cost, messages+len(g.refs)
		}
	}
	for i := len(groups) - 1; i >= 0; i-- {
		g := &groups[i]
		if g.keep {
			continue
		}
		if messages += len(g.refs); d.Messages > 0 && messages > d.Messages {
			return 0
		}
		if g.cost > room && optional == 0 && room >= worthShortening { // the model's last answer, however long
			d.shortenAll(g.refs, room)
			g.cost = d.total(g.refs)
		}
		if g.cost > room {
			break
		}
		g.keep, room, optional = true, room-g.cost, optional+1
	}
	return room
}

// drop removes the groups that are not kept, in place, which leaves none of them valid.
func (d *draft) drop(groups []group) {
	d.turns = d.turns[:0]
	for _, g := range groups {
		if g.keep {
			d.turns = append(d.turns, g.refs...)
			continue
		}
		for _, ref := range g.refs {
			d.dropped = append(d.dropped, ref.Turn)
		}
	}
}

// squeeze fits a window whose indispensable turns are too large, giving up the least first.
func (d *draft) squeeze() {
	d.drop(d.groups())
	summary := d.summary
	d.summary = nil
	if d.writeNote(d.share(constraintShare), d.whole()); d.size() <= d.Tokens {
		return
	}
	// Any turn may now be cut, so the note relies on none to show a constraint. Nor is the summary given up for
	// a little more of a message that cannot be whole anyway.
	d.summary = summary
	d.writeNote(d.share(constraintShare), nil)
	const smallestTurn = 24 // tokens
	if most := max(1, d.share(0.25)/smallestTurn); len(d.pinned) > most {
		d.pinned = append(d.pinned[:1], d.pinned[len(d.pinned)-most+1:]...)
	}
	if d.shortenEverything() {
		return
	}
	d.summary = nil
	if d.writeNote(d.share(constraintShare/2), nil); d.shortenEverything() {
		return
	}
	// Even empty, the results of this many calls do not fit. They go as a whole, and the model is told.
	groups := d.groups()
	groups[len(groups)-1].keep = false
	d.drop(groups)
	d.turns = append(d.turns, session.Ref{Turn: d.Say(event.User, "[The last turn was too large for the context.]", 0)})
	if !d.shortenEverything() {
		d.pinned, d.turns = nil, d.turns[len(d.turns)-1:]
		d.writeNote(d.share(constraintShare), nil)
	}
}

// shortenEverything reports whether the window fits, as it is or once its largest turns are cut.
func (d *draft) shortenEverything() bool {
	if d.size() <= d.Tokens {
		return true
	}
	refs := slices.Concat(d.pinned, d.turns)
	d.shortenAll(refs, d.share(shortenedTo)-(d.size()-d.total(refs)))
	d.pinned, d.turns = refs[:len(d.pinned):len(d.pinned)], refs[len(d.pinned):]
	return d.size() <= d.Tokens
}

// shortenResults fits the window by cutting only the results that just came, which leaves signed thinking valid.
func (d *draft) shortenResults() bool {
	const leastUseful = 60 // tokens a result
	from := len(d.turns)
	for from > 0 && (d.turns[from-1].Role == event.Tool || d.turns[from-1].Is(session.Joins)) {
		from--
	}
	to := len(d.turns)
	if last := d.turns[to-1]; last.Is(session.Joins) && last.Is(session.Constraining) { // no note will quote it
		to--
	}
	results := slices.Clone(d.turns[from:to])
	free := d.Tokens - (d.size() - d.total(results))
	if room := free * 2 / 3; room >= leastUseful*len(results) { // the loop may go on
		if d.shortenAll(results, room); d.total(results) <= free {
			copy(d.turns[from:], results)
			return true
		}
	}
	return false
}
