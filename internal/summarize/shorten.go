package summarize

import (
	"slices"
	"strings"
	"unicode/utf8"

	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

const cutMarker = "[… shortened …]"

// ceiling returns the largest cap under which sizes sum to at most total, so that small things stay whole.
func ceiling(sizes []int, total int) int {
	sorted := slices.Sorted(slices.Values(sizes))
	for i, size := range sorted {
		if left := len(sorted) - i; size*left > total {
			return max(total, 0) / left
		}
		total -= size
	}
	return total + slices.Max(append(sorted, 0))
}

// shortenAll cuts the largest turns, in place, until they cost about room together.
func (d *draft) shortenAll(refs []session.Ref, room int) {
	costs := make([]int, len(refs))
	for i, ref := range refs {
		costs[i] = d.cost(ref.Turn)
	}
	limit := ceiling(costs, room)
	for i, ref := range refs {
		if costs[i] <= limit || ref.Is(session.Reasoning|session.Signed) {
			continue
		}
		short := Shorten(read(ref.JSON), func(json string) float64 {
			return float64(d.cost(d.edited(ref, json).Turn)) / float64(max(limit, 1))
		})
		if short := d.edited(ref, short); d.cost(short.Turn) < costs[i] {
			if refs[i] = short; ref.Is(session.Configured) && !ref.Is(session.Cut) {
				refs[i].Seq = fingerprint(ref.JSON) // how sameInstructions knows them again
			}
			refs[i].Marks |= session.Cut
		}
	}
}

// Shorten cuts a message's texts, and its images if that is not enough, until load, its size over the size wanted,
// is at most 1, or nothing is left to cut. JSON inside it stays valid.
func Shorten(m *event.Message, load func(json string) float64) string {
	const rounds, undershoot = 12, 0.95
	bare := replaceTexts(m, func(n jsontree.Node) string { return shortenValue(n, 0) })
	// A model's own unscanned parts answer its provider's tools, and a text cannot stand in for them.
	if len(m.Unscanned) > 0 && m.Role != event.Assistant && load(bare) > 1 {
		m = read(withoutMedia(m))
		bare = replaceTexts(m, func(n jsontree.Node) string { return shortenValue(n, 0) })
	}
	var sizes []int
	for _, f := range m.Fields {
		if f.Use != event.Name {
			sizes = append(sizes, len(f.Node.Raw()))
		}
	}
	json, floor := m.JSON, load(bare)
	if floor >= 1 {
		return bare
	}
	total := len(m.JSON) - len(bare)
	for range rounds {
		over := load(json)
		if over <= 1 {
			return json
		}
		total = int(float64(total) * undershoot * (1 - floor) / (over - floor))
		limit := ceiling(sizes, total)
		json = replaceTexts(m, func(n jsontree.Node) string { return shortenValue(n, limit) })
	}
	return bare
}

// replaceTexts returns the message with the JSON of each of its texts replaced.
func replaceTexts(m *event.Message, with func(jsontree.Node) string) string {
	var edits []jsontree.Edit
	for _, f := range m.Fields {
		if f.Use <= event.Result || f.Use == event.Extra && f.Node.Kind() == jsontree.String {
			edits = append(edits, f.Node.Edit(with(f.Node)))
		}
	}
	return jsontree.Splice(m.JSON, edits)
}

func withoutMedia(m *event.Message) string {
	kind := "text"
	if !m.Fits(event.OpenAI) && !m.Fits(event.Anthropic) {
		kind = "input_text"
	}
	var edits []jsontree.Edit
	for _, part := range m.Unscanned {
		if part.Parent().Kind() == jsontree.Array {
			edits = append(edits, part.Edit(`{"type":"`+kind+`","text":"[attachment left out: too large]"}`))
		}
	}
	return jsontree.Splice(m.JSON, edits)
}

// shortenValue returns a value of the same kind in about limit bytes.
func shortenValue(n jsontree.Node, limit int) string {
	const leastChild = 48 // bytes; below this, fewer children say more than smaller ones
	raw := n.Raw()
	if len(raw) <= max(limit, len(cutMarker)+8) {
		return raw
	}
	switch n.Kind() {
	case jsontree.String:
		text := n.Text()
		limit = int(int64(limit) * int64(len(text)) / int64(len(raw)))
		if inner := jsontree.Embedded(text); inner.Set() {
			return jsontree.Quote(shortenValue(inner, limit))
		}
		return jsontree.Quote(shortenText(text, limit))
	case jsontree.Array, jsontree.Object:
		var sizes []int
		for child := range n.Children() {
			sizes = append(sizes, len(child.Raw())+len(child.Key())+4)
		}
		// An object shares the room among its members. A list keeps its first items whole.
		each := max(ceiling(sizes, limit), leastChild)
		var kept []string
		for child := range n.Children() {
			var text string
			if n.Kind() == jsontree.Object {
				text = strings.TrimSuffix(child.Member(), child.Raw()) + shortenValue(child, min(each, limit)-len(child.Key())-4)
			} else if text = child.Raw(); len(kept) == 0 {
				text = shortenValue(child, limit*9/10)
			}
			if limit -= len(text) + 1; limit < -len(cutMarker) || limit < 0 && len(kept) == 0 && len(text) < 2*leastChild {
				marker := `"` + cutMarker + `"`
				if n.Kind() == jsontree.Object {
					marker += ":true"
				}
				if n.Get(cutMarker).Kind() == jsontree.Absent {
					kept = append(kept, marker)
				}
				break
			}
			kept = append(kept, text)
		}
		return raw[:1] + strings.Join(kept, ",") + raw[len(raw)-1:]
	}
	return raw
}

// shortenText keeps the start and the end of a text, where a question usually is, and splits no placeholder.
func shortenText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const longestPlaceholder = 48
	limit = max(limit-len(cutMarker), 0)
	head, tail := limit*2/3, len(text)-limit/3
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	if at := strings.LastIndexAny(text[:head], "[]"); at >= 0 && text[at] == '[' && head-at < longestPlaceholder {
		head = at
	}
	if at := strings.IndexAny(text[tail:], "[]"); at >= 0 && text[tail+at] == ']' && at < longestPlaceholder {
		tail += at + 1
	}
	return text[:head] + cutMarker + text[tail:]
}
