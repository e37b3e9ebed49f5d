package summarize

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/event"
	"weir/internal/session"
)

// The note is quoted data at user level. As a system message it would let any user write the system prompt.
const (
	noteHeading        = "[Earlier messages were left out. Quoted from them:]"
	constraintsHeading = "The user's constraints:"
	summaryHeading     = "Summary:"
)

// oneLine keeps quoted text from starting a line of its own, which could pass for a heading.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// lineCost is what a line adds to a turn of Weir's own.
func (r *Request) lineCost(line string) int {
	return r.cost(session.Turn{JSON: line + `\n`, Tokens: r.Encoding.Count(line) + 1})
}

var kindWeights = map[string]float32{"health": 10, "prohibition": 1.3, "instruction": 1.2, "budget": 1.2, "deadline": 1.2, "preference": 1.2}

// Importance orders constraints for when not all can stay: safety goes last, and a task's details first.
func Importance(c session.Constraint) float32 {
	if c.Operator {
		return c.Score * max(kindWeights[c.Kind], 2)
	}
	return c.Score * max(kindWeights[c.Kind], 1)
}

// For a question about the past, constraints below the importance firm give way to recalled turns once the note has
// doubtfulShare of the budget.
const firm, doubtfulShare = 1.05, 0.15

// pick returns the constraints that fit in room, oldest first, their size, and how many did not fit.
func (d *draft) pick(room int, visible map[int]bool) (lines []string, size, omitted int) {
	active := d.state.Constraints.Active
	size = messageOverhead + d.headings()
	var order []int
	for i, c := range slices.Backward(active) {
		if c.Operator || !visible[c.Seq] {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(Importance(active[b]), Importance(active[a])) })
	lines = make([]string, len(active))
	for _, i := range order {
		const shortestLine = 4
		if d.deep && Importance(active[i]) < firm {
			room = min(room, d.share(doubtfulShare))
		}
		if size+shortestLine > room {
			omitted++
		} else if line, cost := d.constraintLine(active[i].Text); size+cost > room {
			omitted++
		} else {
			lines[i], size = line, size+cost
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" }), size, omitted
}

func (d *draft) headings() int {
	if d.headingCost == 0 {
		d.headingCost = d.lineCost(noteHeading) + d.lineCost(constraintsHeading)
	}
	return d.headingCost
}

// constraintLine returns a constraint's line in the note, and its cost. Every compaction asks for all of them.
func (d *draft) constraintLine(text string) (string, int) {
	m := d.memory
	if m.noteEncoding != d.Encoding || len(m.noteLines) > 2*len(d.state.Constraints.Active) {
		m.noteEncoding, m.noteLines = d.Encoding, map[string]session.Turn{}
	}
	line, known := m.noteLines[text]
	if !known {
		line.JSON = "- " + oneLine(text) + `\n`
		line.Tokens = d.Encoding.Count(strings.TrimSuffix(line.JSON, `\n`)) + 1
		m.noteLines[text] = line
	}
	return strings.TrimSuffix(line.JSON, `\n`), d.cost(line)
}

// constraintSize is the most that the note can need for constraints.
func (d *draft) constraintSize() int {
	_, size, _ := d.pick(d.share(constraintShare), nil)
	return size
}

// whole returns, by Seq, whether a kept turn shows all that was said.
func (d *draft) whole() map[int]bool {
	if len(d.state.Constraints.Active) == 0 {
		return nil
	}
	visible := make(map[int]bool, len(d.turns))
	for _, ref := range slices.Concat(d.pinned, d.turns) {
		if !ref.Is(session.Written) {
			visible[ref.Seq] = !ref.Is(session.Cut)
		}
	}
	return visible
}

// writeNote quotes the summary and, in at most room tokens, the constraints of turns that are not visible.
func (d *draft) writeNote(room int, visible map[int]bool) {
	constraints, _, omitted := d.pick(room, visible)
	d.note, d.omitted = nil, omitted
	// Anthropic wants a user to speak first.
	opens := d.state.Format != event.Anthropic || len(d.turns) == 0 || d.turns[0].Role == event.User
	if len(constraints)+len(d.summary) == 0 && opens {
		return
	}
	lines := []string{noteHeading}
	if len(constraints) > 0 {
		lines = append(append(lines, constraintsHeading), constraints...)
	}
	if len(d.summary) > 0 {
		lines = append(lines, summaryHeading)
	}
	for _, line := range d.summary {
		lines = append(lines, summaryLine(line))
	}
	note := d.Say(event.User, strings.Join(lines, "\n"), session.Note)
	d.note = &note
}
