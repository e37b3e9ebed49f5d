package summarize

import (
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// Handoff is what an agent that takes over a session sees of its history.
type Handoff string

// The kinds of handoff.
const (
	KeepHistory Handoff = "keep"
	DropTools   Handoff = "drop_tools"
	NestHistory Handoff = "nest"
)

const nestHeading = "[The conversation so far, quoted:]"

// handOff filters the turns for the receiving agent. The last is the notice of the handoff, and stays.
func (d *draft) handOff() {
	if d.Handoff != DropTools && d.Handoff != NestHistory {
		return
	}
	notice := d.turns[len(d.turns)-1]
	var spoken []session.Ref
	for _, ref := range d.turns[:len(d.turns)-1] {
		if ref.Role == event.Tool || ref.Is(session.Reasoning) {
			continue
		}
		// An item that followed reasoning carries an ID that is refused without it, so only the words are kept.
		// An answer that is more than a string may hold tools that the provider ran itself.
		if ref.Is(session.Calling|session.Continues) || ref.Role == event.Assistant && jsontree.Index(ref.JSON).Get("content").Kind() != jsontree.String {
			prose := read(ref.JSON).Prose()
			if strings.TrimSpace(prose) == "" {
				continue
			}
			ref = d.edited(ref, event.Compose(ref.Role, prose))
			ref.Marks &^= session.Calling | session.Continues
		}
		spoken = append(spoken, ref)
	}
	if d.Handoff == DropTools {
		d.turns = append(spoken, notice)
		return
	}
	var lines []string
	room := int(lowWater * float64(d.room()-d.constraintSize()))
	for _, ref := range slices.Backward(spoken) {
		const bytesPerToken = 3
		line := shortenText(quoteTurn(ref.Turn), max(room, 0)*bytesPerToken)
		if cost := d.lineCost(line); cost <= room && !strings.HasPrefix(line, cutMarker) {
			lines, room = append(lines, line), room-cost
		} else {
			d.dropped, room = append(d.dropped, ref.Turn), 0
		}
	}
	slices.Reverse(lines)
	d.summarise(d.share(summaryShare))
	d.turns = []session.Ref{{Turn: d.Say(event.User, nestHeading+"\n"+strings.Join(lines, "\n"), 0)}, notice}
}
