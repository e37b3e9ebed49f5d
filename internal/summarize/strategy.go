package summarize

import (
	"cmp"
	"slices"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// A Strategy chooses what a window over its budget gives up. Every one keeps the instructions and the constraints.
type Strategy interface {
	// shrink reduces the draft to about a share of the budget.
	shrink(d *draft, target float64)
	recalls() bool
}

// Strategies are the built-in ones, by their names in the config.
var Strategies = map[string]Strategy{
	"default":   mix{clears: true, summarises: true, selects: true, recall: true},
	"summary":   mix{summarises: true, recall: true},
	"selective": mix{selects: true, recall: true},
	"window":    slidingWindow{},
}

// slidingWindow drops the oldest turns, and no more than it must. It is the cheapest, and defeats prefix caching.
type slidingWindow struct{}

func (slidingWindow) recalls() bool { return false }

func (slidingWindow) shrink(d *draft, _ float64) {
	groups := d.groups()
	d.keepRecent(groups, d.room()-d.constraintSize()-d.summarySize()-d.wanted)
	d.drop(groups)
}

// room is the budget less the instructions.
func (d *draft) room() int { return d.Tokens - replyOverhead - d.total(d.pinned) }

// mix compacts once to a low-water mark, with any of three ways to keep more than the recent turns.
type mix struct{ clears, summarises, selects, recall bool }

func (m mix) recalls() bool { return m.recall }

func (m mix) shrink(d *draft, target float64) {
	const leastRecent, selectedShare = 0.3, 0.25 // of what the compaction leaves
	goal := int(target * float64(d.room()))
	if m.clears {
		if d.clearStaleResults(); d.Messages == 0 && d.size()-d.total(d.pinned) <= goal {
			return
		}
	}
	room := max(goal-d.constraintSize(), int(leastRecent*float64(goal)))
	summary, selected := 0, 0
	if m.summarises {
		summary = min(d.share(summaryShare), room/4)
	}
	if m.selects {
		selected = int(selectedShare * float64(room))
	}
	groups := d.groups()
	if left := d.keepRecent(groups, room-summary-selected); m.selects && d.Messages == 0 {
		d.keepSalient(groups, left+selected)
	}
	if d.drop(groups); m.summarises {
		d.summarise(summary)
	}
}

// clearStaleResults empties the tool results that the model has had its say on, keeping the latest few.
func (d *draft) clearStaleResults() {
	const fresh, worthClearing = 2, 60 // groups with results; tokens
	seen := 0
	for _, g := range slices.Backward(d.groups()) {
		if !slices.ContainsFunc(g.refs, func(r session.Ref) bool { return r.Role == event.Tool }) {
			continue
		}
		if seen++; seen <= fresh {
			continue
		}
		for i, ref := range g.refs {
			if ref.Role == event.Tool && ref.Tokens > worthClearing {
				g.refs[i] = d.edited(ref, replaceTexts(read(ref.JSON), func(jsontree.Node) string { return `"[old result cleared]"` }))
				g.refs[i].Marks |= session.Cut
			}
		}
	}
}

// keepSalient keeps, whole, the older user messages that say the most for their size.
func (d *draft) keepSalient(groups []group, room int) {
	type candidate struct {
		*group
		score float32
	}
	var candidates []candidate
	for i := range groups {
		g := &groups[i]
		if first := g.refs[0]; !g.keep && first.Role == event.User && !first.Is(session.Written|session.Outdated) && g.cost <= room {
			if score := salience(read(first.JSON).Text(), event.User); score >= salient {
				candidates = append(candidates, candidate{g, score * (1 + float32(i)/float32(len(groups)))})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if c.cost <= room {
			c.keep, room = true, room-c.cost
		}
	}
}
