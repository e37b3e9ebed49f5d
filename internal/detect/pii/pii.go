// Package pii finds personal data and secrets in one text, by their shape, their checksum and the words around them.
//
// One pass over the tokens (scan.go) remembers the latest cue (cue.go): a phrase or key that names a type ("card
// number") or protects what follows ("order number"). Without one it skips most tokens (idle.go). Numbers and codes
// are read as people type them (value.go) and weighed against the cue (weigh.go). What each type looks like is data
// (recognisers.go, national.go, vendors.go). Time is linear in the text, since every look ahead or back is bounded,
// consumed or remembered.
//
// The package keeps no state and never changes a text. Names and addresses in running prose are left to a tagger,
// and policy, placeholders and a session's memory of values to the caller.
package pii

import (
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
)

// Options configure a Detector. The zero value gives the built-in recognisers.
type Options struct {
	Patterns []Pattern
	Words    []WordList
	// Tagger, if not nil, appends the PERSON and STREET_ADDRESS findings of a text. It must be safe for concurrent use.
	Tagger func(text *detect.Text, key string, out []detect.Finding) []detect.Finding
}

// A Detector finds personal data and secrets. It is safe for concurrent use.
type Detector struct {
	custom
	tagger func(text *detect.Text, key string, out []detect.Finding) []detect.Finding
}

// New builds a Detector. Its error lists every pattern and word list that is wrong.
func New(options Options) (*Detector, error) {
	own, err := compileCustom(options.Patterns, options.Words)
	if err != nil {
		return nil, err
	}
	builtIn() // so that the first message does not pay for it
	return &Detector{own, options.Tagger}, nil
}

// Find appends the findings of one text, sorted and without overlaps. The text is prose, or one decoded string or
// number of JSON. The key is "" for prose, and otherwise the JSON key, after its parent's as in "passenger.name".
func (d *Detector) Find(text *detect.Text, key string, out []detect.Finding) []detect.Finding {
	from := len(out)
	out = d.find(text, &detect.View{Text: text.String}, key, 0, out)
	return out[:from+len(Merge(out[from:]))]
}

var texts = sync.Pool{New: func() any { return new(detect.Text) }}

// borrowText tokenises s in reused memory, which release gives back.
func borrowText(s string) *detect.Text {
	text := texts.Get().(*detect.Text)
	text.Reset(s)
	return text
}

func release(text *detect.Text) {
	text.Reset("")
	texts.Put(text)
}

// find appends the findings of a view, whose tokens are in text, and of the views inside it.
func (d *Detector) find(text *detect.Text, view *detect.View, key string, depth int, out []detect.Finding) []detect.Finding {
	from := len(out)
	s := newScan(text, out)
	s.underKey(key)
	s.run()
	out = d.custom.find(text, key, s.finish())

	unescaped := false
	if depth < detect.MaxDecodeDepth {
		out, unescaped = d.findEncoded(view, key, depth, out)
	}
	// The unescaped view is the whole text again, and reads better. Tagging both would only cost twice as much.
	if d.tagger != nil && !unescaped {
		out = d.tagger(text, key, out)
	}
	if len(out) > from && strings.IndexByte(text.String, '[') >= 0 {
		out = d.sparePlaceholders(text.String, out, from)
	}
	return out
}

func (d *Detector) findEncoded(outer *detect.View, key string, depth int, out []detect.Finding) (_ []detect.Finding, unescaped bool) {
	for view := range outer.Views() {
		from, viewKey := len(out), ""
		if view.Encoding == "escapes" {
			unescaped, viewKey = true, key
		} else if start, end := view.Source(0, len(view.Text)); end-start == len(outer.Text) {
			viewKey = key
		}
		decoded := borrowText(view.Text)
		out = d.find(decoded, view, viewKey, depth+1, out)
		release(decoded)
		for i := from; i < len(out); i++ {
			out[i].Start, out[i].End = view.Source(out[i].Start, out[i].End)
		}
	}
	return out, unescaped
}

// Types lists the built-in types, sorted.
func Types() []string { return distinct(func(r *recogniser) string { return r.typ }) }

// Rules lists the built-in rules, sorted.
func Rules() []string { return distinct((*recogniser).rule) }

func distinct(field func(*recogniser) string) []string {
	var list []string
	for _, r := range recognisers() {
		list = append(list, field(r))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// IsSecret reports whether values of a type grant access, so that their findings are of kind secret.
func IsSecret(typ string) bool {
	return typ == typePassword || typ == typeCVV || typ == typeSecret || typ == typeBiometric
}

func kindOf(typ string) string {
	if IsSecret(typ) {
		return detect.KindSecret
	}
	return detect.KindPII
}
