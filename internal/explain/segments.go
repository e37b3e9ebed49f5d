package explain

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Part is one text of a message.
type Part struct {
	// Use is "text", "arguments", "result", "name" or "other".
	Use string `json:"use"`
	// Label names the tool that arguments go to or a result came from, or the field of another text.
	Label  string `json:"label,omitzero"`
	CallID string `json:"call_id,omitzero"`
	// Segments, joined, are the whole text.
	Segments []Segment `json:"segments"`
}

// A Segment is a stretch of text that the same findings cover.
type Segment struct {
	Text string `json:"text"`
	// Findings index the entry's.
	Findings []int `json:"findings,omitempty"`
	// Replaced says that Text stands for what was found. It is empty where that was deleted.
	Replaced bool `json:"replaced,omitzero"`
}

var uses = [...]string{event.Prose: "text", event.Arguments: "arguments", event.Result: "result", event.Name: "name", event.Extra: "other"}

// spanned reports whether a finding is about some words, and not about a whole event or call.
func spanned(f *Finding) bool {
	return f.End > f.Start && (f.Kind != detect.KindPolicy || f.Type == "off_topic")
}

// A branch holds the findings at one JSON Pointer and below it.
type branch struct {
	findings []int
	below    map[string]*branch
}

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

func branches(findings []Finding) *branch {
	root := &branch{}
	for i := range findings {
		if b := root; spanned(&findings[i]) {
			for _, step := range strings.Split(findings[i].Path, "/")[1:] {
				if step = pointerUnescaper.Replace(step); b.below[step] == nil {
					if b.below == nil {
						b.below = map[string]*branch{}
					}
					b.below[step] = &branch{}
				}
				b = b.below[step]
			}
			b.findings = append(b.findings, i)
		}
	}
	return root
}

// attach notes, for each node at or below n that leads to findings, which it has itself.
func (b *branch) attach(n jsontree.Node, to map[jsontree.Node][]int) {
	to[n] = b.findings
	i := 0
	for child := range n.Children() {
		step := child.Key()
		if n.Kind() == jsontree.Array {
			step, i = strconv.Itoa(i), i+1
		}
		if next := b.below[step]; next != nil {
			next.attach(child, to)
		}
	}
}

// A marker cuts the texts of a stored message into segments, and fills in what its findings became.
type marker struct {
	row      *session.Row
	findings []Finding
	at       map[jsontree.Node][]int
}

// storedParts returns the parts of a row's message. s has the row folded in.
func storedParts(s *pipeline.Session, row *session.Row, findings []Finding) (parts []Part) {
	if row.Message == "" {
		return nil
	}
	m, _ := event.ReadMessage(row.Message) // it was read before it was stored
	k := marker{row, findings, map[jsontree.Node][]int{}}
	branches(findings).attach(m.Root, k.at)
	for _, f := range m.Fields {
		part := Part{Use: uses[f.Use]}
		switch {
		case f.Use == event.Arguments:
			part.Label, part.CallID = m.Calls[f.Index].Name, m.Calls[f.Index].ID
		case f.Use == event.Result && f.Index >= 0:
			part.CallID = m.Results[f.Index]
			part.Label = toolOf(s, part.CallID)
		case f.Use == event.Extra:
			part.Label = f.Node.Key()
		}
		if f.Node.Kind() == jsontree.String {
			part.Segments = k.text(f.Node)
		} else {
			part.Segments = joined(k.value(nil, f.Node))
		}
		parts = append(parts, part)
	}
	return parts
}

func toolOf(s *pipeline.Session, callID string) string {
	for _, call := range slices.Backward(s.Calls) {
		if call.ID == callID {
			return call.Name
		}
	}
	return ""
}

func (k *marker) text(n jsontree.Node) []Segment {
	text, indexes := n.Text(), k.at[n]
	found := make([]detect.Finding, len(indexes))
	for i, index := range indexes {
		found[i] = k.row.Findings[index].Finding
	}
	places := pipeline.Locate(text, found, k.row.Decision != session.Allow)
	for i, p := range places {
		if p.Replaced {
			k.findings[indexes[i]].Became = new(text[p.Start:p.End])
		} else if k.row.FindingsOmitted > 0 { // an edit that is not listed may have moved it
			places[i].Found = false
		}
	}
	return cut(text, places, indexes)
}

// value appends a JSON value as it is written, with the findings in its strings marked.
func (k *marker) value(out []Segment, n jsontree.Node) []Segment {
	if _, leads := k.at[n]; !leads {
		return append(out, Segment{Text: n.Raw()})
	}
	switch raw := n.Raw(); n.Kind() {
	case jsontree.Number:
		return append(out, k.text(n)...)
	case jsontree.String:
		out = append(out, Segment{Text: `"`})
		for _, segment := range k.text(n) {
			quoted := jsontree.Quote(segment.Text)
			segment.Text = quoted[1 : len(quoted)-1]
			out = append(out, segment)
		}
		return append(out, Segment{Text: `"`})
	case jsontree.Array, jsontree.Object:
		if n.Empty() {
			break
		}
		lead := raw[:1]
		for child := range n.Children() {
			if n.Kind() == jsontree.Object {
				lead += jsontree.Quote(child.Key()) + ":"
			}
			out, lead = k.value(append(out, Segment{Text: lead}), child), ","
		}
		return append(out, Segment{Text: raw[len(raw)-1:]})
	}
	return append(out, Segment{Text: n.Raw()})
}

// joined makes one segment of each run that has no findings.
func joined(segments []Segment) (out []Segment) {
	var plain strings.Builder
	for i, segment := range segments {
		if segment.Findings != nil {
			out = append(out, segment)
		} else if plain.WriteString(segment.Text); i+1 == len(segments) || segments[i+1].Findings != nil {
			out = append(out, Segment{Text: plain.String()})
			plain.Reset()
		}
	}
	return out
}

// cut splits a text wherever a place starts or ends. Place i is that of the finding indexes[i].
func cut(text string, places []pipeline.Place, indexes []int) (out []Segment) {
	const listed = 8 // findings on one segment; more would let overlaps make the result quadratic
	starting := map[int][]int{0: nil, len(text): nil}
	for i, p := range places {
		if p.Found {
			if _, edge := starting[p.End]; !edge {
				starting[p.End] = nil
			}
			starting[p.Start] = append(starting[p.Start], i)
		}
	}
	segment := func(text string, covering []int) Segment {
		s := Segment{Text: text}
		for _, i := range covering[:min(len(covering), listed)] {
			s.Findings, s.Replaced = append(s.Findings, indexes[i]), s.Replaced || places[i].Replaced
		}
		return s
	}
	var open []int
	edges := slices.Sorted(maps.Keys(starting))
	for n, at := range edges {
		if deleted := slices.DeleteFunc(slices.Clone(starting[at]), func(i int) bool { return places[i].End > at }); len(deleted) > 0 {
			out = append(out, segment("", deleted))
		}
		// The newest first, so that a replacement is listed before an observation that surrounds it.
		open = slices.DeleteFunc(slices.Concat(starting[at], open), func(i int) bool { return places[i].End <= at })
		if n+1 < len(edges) {
			out = append(out, segment(text[at:edges[n+1]], open))
		}
	}
	return out
}
