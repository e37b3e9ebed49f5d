package jsontree

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEmbedding is how many levels of JSON inside strings are opened. Deeper ones are read as plain text.
const maxEmbedding = 4

// A Leaf is a piece of text in a JSON value: a string, a number, or a member name that is more than an identifier.
// A string that itself holds JSON is not a leaf; the leaves inside it are.
type Leaf struct {
	Text string
	// Field names the leaf in data: its member or array, after the enclosing one, as in "passenger.name".
	Field  string
	Node   Node
	IsName bool // Text is the name of Node and not its value

	outer   *Leaf   // the string that Node's JSON is in, if any
	escapes []shift // built by rawOffset
}

// A shift says that the text from one offset on is a number of bytes further along in its quoted form.
type shift struct{ from, by int32 }

// Leaves appends the leaves of n, in document order.
func Leaves(out []Leaf, n Node) []Leaf { return leaves(out, n, nil, "", "", 0) }

func leaves(out []Leaf, n Node, outer *Leaf, name, field string, embedding int) []Leaf {
	switch n.Kind() {
	case String, Number:
		text := n.Text()
		if text == "" {
			return out
		}
		if embedding < maxEmbedding {
			if inner := Embedded(text); inner.Set() {
				return leaves(out, inner, &Leaf{Text: text, Node: n, outer: outer}, name, field, embedding+1)
			}
		}
		return append(out, Leaf{Text: text, Field: field, Node: n, outer: outer})
	case Array:
		for child := range n.Children() {
			out = leaves(out, child, outer, name, field, embedding)
		}
	case Object:
		const longestField = 64 // a longer name says nothing about its values, and would be copied for each
		for child := range n.Children() {
			key := child.Key()
			if !identifier(key) {
				out = append(out, Leaf{Text: key, Node: child, IsName: true, outer: outer})
			}
			if len(key) > longestField {
				key = ""
			}
			if field = key; name != "" {
				field = name + "." + key
			}
			out = leaves(out, child, outer, key, field, embedding)
		}
	}
	return out
}

// NameLeaf appends the leaf that an object member's own name makes, if it makes one. Leaves reads only its value.
func NameLeaf(out []Leaf, member Node) []Leaf {
	if key := member.Key(); !identifier(key) {
		return append(out, Leaf{Text: key, Node: member, IsName: true})
	}
	return out
}

// identifier reports whether a member name is too plain to be personal data or an instruction.
func identifier(key string) bool {
	digits := 0
	for i := range len(key) {
		if c := key[i]; c-'0' < 10 {
			digits++
		} else if (c|0x20)-'a' >= 26 && c != '_' {
			return false
		}
	}
	return digits < 4 && len(key) <= 32
}

// Embedded reports whether the leaf is in JSON that is itself inside a string.
func (l *Leaf) Embedded() bool { return l.outer != nil }

// rawOffset maps an offset in Text to one in the JSON text that holds the leaf.
func (l *Leaf) rawOffset(offset int) int {
	n := l.Node.node()
	start, end := n.start, n.end
	if l.IsName {
		start, end = n.keyStart, n.keyEnd
	} else if l.Node.Kind() == Number {
		return int(start) + offset
	}
	raw := l.Node.tree.source[start+1 : end-1]
	if len(raw) != len(l.Text) {
		if l.escapes == nil {
			l.escapes = shifts(raw)
		}
		if i := sort.Search(len(l.escapes), func(i int) bool { return int(l.escapes[i].from) > offset }); i > 0 {
			offset += int(l.escapes[i-1].by)
		}
	}
	return int(start) + 1 + offset
}

func shifts(raw string) (out []shift) {
	unit := func(at int) rune {
		n, _ := strconv.ParseUint(raw[at+2:at+6], 16, 16)
		return rune(n)
	}
	for at, by := 0, 0; ; {
		next := strings.IndexByte(raw[at:], '\\')
		if next < 0 {
			return out
		}
		at += next
		size, plain := 2, 1
		if raw[at+1] == 'u' {
			r := unit(at)
			if size = 6; utf16.IsSurrogate(r) {
				high := r
				if r = utf8.RuneError; strings.HasPrefix(raw[at+6:], `\u`) {
					if r = utf16.DecodeRune(high, unit(at+6)); r != utf8.RuneError {
						size = 12
					}
				}
			}
			plain = utf8.RuneLen(r)
		}
		at, by = at+size, by+size-plain
		out = append(out, shift{int32(at - by), int32(by)})
	}
}

// Outermost maps a span of Text to the leaf of the top-level JSON that holds it, and to a span of that leaf's text.
func (l *Leaf) Outermost(start, end int) (*Leaf, int, int) {
	for ; l.outer != nil; l = l.outer {
		start, end = l.rawOffset(start), l.rawOffset(end)
	}
	return l, start, end
}

// Path returns the leaf's JSON Pointer, which runs on into JSON inside strings.
func (l *Leaf) Path() string {
	if l.outer == nil {
		return l.Node.Pointer(nil)
	}
	return l.outer.Path() + l.Node.Pointer(nil)
}

// An Edit replaces Leaf.Text[Start:End].
type Edit struct {
	Leaf       *Leaf
	Start, End int
	With       string
}

// Rewrite applies edits, which must not overlap, to the text that their leaves came from. Each replacement is
// escaped once for every string that it is inside, and a number that is edited becomes a string.
func Rewrite(source string, edits []Edit) string {
	if len(edits) == 0 {
		return source
	}
	var spans []Edit
	add := func(l *Leaf, start, end int, raw string) {
		for l = l.outer; l != nil; l = l.outer {
			start, end, raw = l.rawOffset(start), l.rawOffset(end), escape(raw)
		}
		spans = append(spans, Edit{Start: start, End: end, With: raw})
	}
	numbers := map[*Leaf][]Edit{}
	for _, e := range edits {
		if !e.Leaf.IsName && e.Leaf.Node.Kind() == Number {
			numbers[e.Leaf] = append(numbers[e.Leaf], e)
		} else {
			add(e.Leaf, e.Leaf.rawOffset(e.Start), e.Leaf.rawOffset(e.End), escape(e.With))
		}
	}
	for l, edits := range numbers {
		add(l, l.rawOffset(0), l.rawOffset(len(l.Text)), Quote(Splice(l.Text, edits)))
	}
	return Splice(source, spans)
}

// Splice applies edits, which must not overlap, to plain text. It sorts them, and ignores their leaves.
func Splice(text string, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	out.Grow(len(text) + 16*len(edits))
	copied := 0
	for _, e := range edits {
		out.WriteString(text[copied:e.Start])
		out.WriteString(e.With)
		copied = e.End
	}
	out.WriteString(text[copied:])
	return out.String()
}

func escape(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return s
	}
	quoted := Quote(s)
	return quoted[1 : len(quoted)-1]
}
