package pipeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
	"weir/internal/summarize"
)

// rewrite returns the message with every finding that is acted on replaced.
func (t *step) rewrite() string {
	if t.profile.has[stagePII] {
		t.reserveLiterals()
	}
	var edits []jsontree.Edit
	var names memberNames
	lastProse := -1
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		from := len(edits)
		for _, f := range spans(l) {
			with := marker(f)
			if f.Kind == detect.KindPII || f.Kind == detect.KindSecret {
				with = t.replacement(l, f)
			}
			if l.use == event.Name {
				with = strings.Map(nameCharacter, with)
			}
			edits = append(edits, jsontree.Edit{Leaf: &l.Leaf, Start: f.Start, End: f.End, With: with})
		}
		if l.IsName && len(edits) > from {
			edits[len(edits)-1].With += names.suffix(l, edits[from:])
		}
		if _, screened := l.source(t.in.Message.Role); screened && len(t.profile.Injection.Escape) > 0 && !t.trusted(l) && !l.IsName && l.use != event.Name {
			edits = append(edits, t.escapes(l, edits[from:])...)
		}
		if l.use == event.Prose && !l.Embedded() {
			lastProse = i
		}
	}
	if notice := t.profile.Output.HedgeNotice; t.in.hedged && lastProse >= 0 {
		l, shadow := &t.in.leaves[lastProse], t.profile.shadowed(ruleHedged)
		if t.note(detect.KindContent, "hedged", ruleHedged, shadow); !shadow && !notice.ends(l.Text) {
			edits = append(edits, jsontree.Edit{Leaf: &l.Leaf, Start: len(l.Text), End: len(l.Text), With: "\n\n" + notice.in(l.Text)})
		}
	}
	return jsontree.Rewrite(t.in.Message.JSON, edits)
}

// memberNames counts the member names that edits have made in each object.
type memberNames map[memberName]int

type memberName struct {
	object jsontree.Node
	text   string
}

// suffix keeps an edited name apart from an earlier one that became the same, since a parser would drop one member
// or refuse both.
func (m *memberNames) suffix(l *leaf, edits []jsontree.Edit) string {
	if *m == nil {
		*m = memberNames{}
	}
	name := memberName{l.Node.Parent(), jsontree.Splice(l.Text, edits)}
	if (*m)[name]++; (*m)[name] == 1 {
		return ""
	}
	return "#" + strconv.Itoa((*m)[name])
}

// nameCharacter fits a replacement to what providers allow in a speaker's name.
func nameCharacter(r rune) rune {
	if r == '[' || r == ']' {
		return -1
	} else if r < 0x80 && (isLetter(r) || '0' <= r && r <= '9') {
		return r
	}
	return '_'
}

// spans returns the findings of a leaf that change its text, in order. Where they overlap, the strongest takes
// the span of all: a passage that is cut swallows the data in it, and masked data a stray control character.
func spans(l *leaf) []detect.Finding {
	if len(l.flags)+len(l.personal) == 0 {
		return nil
	}
	all := slices.DeleteFunc(slices.Concat(l.flags, l.personal), func(f detect.Finding) bool { return f.Shadow })
	slices.SortStableFunc(all, func(a, b detect.Finding) int { return a.Start - b.Start })
	strength := func(f detect.Finding) int {
		if nuisance(f) {
			return 0
		} else if f.Kind == detect.KindPII || f.Kind == detect.KindSecret {
			return 1
		}
		return 2
	}
	merged := all[:0]
	for _, f := range all {
		if n := len(merged) - 1; n >= 0 {
			last := merged[n]
			if f.Start < last.End || attack(f) && attack(last) && strings.TrimSpace(l.Text[last.End:f.Start]) == "" {
				if strength(f) > strength(last) {
					merged[n] = f
				}
				merged[n].Start, merged[n].End = last.Start, max(last.End, f.End)
				continue
			}
		}
		merged = append(merged, f)
	}
	return merged
}

// marker is what stands for a span that is cut. A token leaves one, so that its neighbours cannot join into another.
func marker(f detect.Finding) string {
	switch {
	case f.Type == injection.TypeTemplateToken:
		return "[token removed]"
	case nuisance(f):
		return ""
	case f.Rule == ruleLink:
		return "[link removed]"
	case f.Rule == ruleLength:
		return "[…]"
	}
	return "[removed: suspected prompt injection]"
}

var escapeTables = map[string]map[byte]string{
	"html":     {'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\'': "&#39;"},
	"markdown": {'\\': `\\`, '`': "\\`", '*': `\*`, '_': `\_`, '[': `\[`, ']': `\]`, '<': `\<`, '>': `\>`, '#': `\#`, '|': `\|`, '~': `\~`},
}

// escapes returns the edits that make markup inert in the parts of a leaf that no other edit takes.
func (t *step) escapes(l *leaf, taken []jsontree.Edit) (edits []jsontree.Edit) {
	for at := 0; at < len(l.Text); at++ {
		if len(taken) > 0 && at >= taken[0].Start {
			at, taken = taken[0].End-1, taken[1:]
			continue
		}
		with := ""
		for _, language := range t.profile.Injection.Escape {
			with = cmp.Or(with, escapeTables[language][l.Text[at]])
		}
		if with != "" {
			edits = append(edits, jsontree.Edit{Leaf: &l.Leaf, Start: at, End: at + 1, With: with})
		}
	}
	return edits
}

// wrapResults puts boundary markers around tool results. The tag holds a hash of the content, which the content
// therefore cannot spell.
func (t *step) wrapResults(m *event.Message) *event.Message {
	if !t.profile.Injection.Boundaries || !t.profile.has[stageInjection] {
		return m
	}
	var edits []jsontree.Edit
	for _, f := range m.Fields {
		if f.Use == event.Result && f.Node.Kind() == jsontree.String && !t.trusted(&leaf{use: f.Use, index: f.Index}) {
			sum := sha256.Sum256([]byte(f.Node.Raw()))
			tag, raw := "untrusted-"+hex.EncodeToString(sum[:8]), f.Node.Raw()
			edits = append(edits, f.Node.Edit(`"<`+tag+`>\n`+raw[1:len(raw)-1]+`\n</`+tag+`>"`))
		}
	}
	if edits == nil {
		return m
	}
	t.row.Decision = session.Sanitize
	wrapped, _ := event.ReadMessage(jsontree.Splice(m.JSON, edits)) // only the insides of strings changed
	return wrapped
}

// boundSize keeps the message within its share of a record. Calls are never shortened, since they will be run.
func (t *step) boundSize(m *event.Message) (*event.Message, *event.Error) {
	limit := t.RecordBytes / 3
	if len(m.Calls) > 0 {
		limit /= 2 // the arguments are in the record twice
	}
	if len(m.JSON) <= limit {
		return m, nil
	}
	if len(m.Calls) == 0 {
		if json := summarize.Shorten(m, func(json string) float64 { return float64(len(json)) / float64(limit) }); len(json) <= limit {
			t.row.Decision = session.Sanitize
			t.note(detect.KindLimit, "shortened", ruleShortened, false)
			return event.ReadMessage(json)
		}
	}
	return nil, event.Errorf("too_large", "the message cannot fit a record of %d bytes (limits.record_bytes, and the topic's max.message.bytes)", t.RecordBytes)
}
