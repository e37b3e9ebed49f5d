// Package jsontree indexes a JSON text without copying it, so that callers can read any part and change some
// strings while every other byte stays as it was. Validation and escaping are jsontext's.
package jsontree

import (
	"iter"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting of arrays and objects that is indexed.
const MaxDepth = 64

// Kind is the first byte of a value, with '0' for every number and 0 for a value that is absent.
type Kind byte

// The kinds that callers tell apart.
const (
	Absent Kind = 0
	Null   Kind = 'n'
	True   Kind = 't'
	False  Kind = 'f'
	Number Kind = '0'
	String Kind = '"'
	Array  Kind = '['
	Object Kind = '{'
)

type tree struct {
	source string
	nodes  []node // in document order
	// plain is the content of the last string with escapes that was read, the node before plainAt. Each stage reads it.
	plain      string
	plainAt    int32
	escapedKey bool    // some member's name has an escape
	few        [3]node // the nodes of a plain message
}

type node struct {
	start, end       int32 // the value, with its quotes
	keyStart, keyEnd int32 // an object member's name, with its quotes; an array element's index is in keyStart
	parent, next     int32 // next is the first node after this one's descendants
}

// A Node is one value in a JSON text. The zero Node is absent, and all of its methods work.
// The nodes of one text are for one goroutine at a time.
type Node struct {
	tree *tree
	at   int32
}

var lenient = jsontext.AllowInvalidUTF8(true)

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Embedded indexes a string that holds a JSON object or array, and is absent for any other.
func Embedded(s string) Node {
	trimmed := strings.TrimSpace(s)
	if len(trimmed) < 2 || trimmed[0] != '{' && trimmed[0] != '[' || trimmed[len(trimmed)-1] != trimmed[0]+2 ||
		!jsontext.Value(bytesOf(s)).IsValid(lenient, jsontext.AllowDuplicateNames(true)) {
		return Node{}
	}
	return Index(s)
}

// Index indexes a text that is known to be valid JSON. The result is absent when it nests deeper than MaxDepth.
func Index(valid string) Node {
	var room [64]node
	t := &tree{source: valid}
	nodes, end := t.value(room[:0], t.skip(0), node{parent: -1}, 0)
	if end < 0 {
		return Node{}
	}
	t.nodes = append(t.few[:0], nodes...)
	return Node{t, 0}
}

var between = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, ':': true}

func (t *tree) skip(at int) int {
	for between[t.source[at]] {
		at++
	}
	return at
}

// value appends the nodes of the value at a position, and returns its end, or -1.
func (t *tree) value(nodes []node, at int, n node, depth int) ([]node, int) {
	self := len(nodes)
	n.start = int32(at)
	nodes = append(nodes, n)
	switch open := t.source[at]; open {
	case '"':
		at = t.stringEnd(at)
	case '{', '[':
		if depth == MaxDepth {
			return nil, -1
		}
		at = t.skip(at + 1)
		for i := int32(0); t.source[at] != open+2; i++ {
			child := node{parent: int32(self), keyStart: i}
			if open == '{' {
				child.keyStart, child.keyEnd = int32(at), int32(t.keyEnd(at))
				at = t.skip(int(child.keyEnd))
			}
			if nodes, at = t.value(nodes, at, child, depth+1); at < 0 {
				return nil, -1
			}
			at = t.skip(at)
		}
		at++
	default:
		for at < len(t.source) && !between[t.source[at]] && t.source[at] != '}' && t.source[at] != ']' {
			at++
		}
	}
	nodes[self].end, nodes[self].next = int32(at), int32(len(nodes))
	return nodes, at
}

func (t *tree) keyEnd(at int) int {
	for at++; t.source[at] != '"'; at++ {
		if t.source[at] == '\\' {
			t.escapedKey, at = true, at+1
		}
	}
	return at + 1
}

func (t *tree) stringEnd(at int) int {
	for {
		at += 1 + strings.IndexByte(t.source[at+1:], '"')
		slashes := 0
		for t.source[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at + 1
		}
	}
}

func (n Node) node() *node { return &n.tree.nodes[n.at] }

// Kind returns the kind of the value.
func (n Node) Kind() Kind {
	if n.tree == nil {
		return Absent
	}
	if c := n.tree.source[n.node().start]; c != '-' && c-'0' > 9 {
		return Kind(c)
	}
	return Number
}

// Set reports whether the value is there and is not null.
func (n Node) Set() bool { return n.Kind() != Absent && n.Kind() != Null }

// Raw returns the value as it was written.
func (n Node) Raw() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.source[n.node().start:n.node().end]
}

// Member returns an object member, name and value, as it was written.
func (n Node) Member() string { return n.tree.source[n.node().keyStart:n.node().end] }

// Text returns a string's content or a number's spelling, and "" for any other value.
func (n Node) Text() string {
	switch n.Kind() {
	case String:
		t, raw := n.tree, n.Raw()
		if t.plainAt == n.at+1 {
			return t.plain
		}
		text := unquote(raw)
		if len(text) != len(raw)-2 {
			t.plain, t.plainAt = text, n.at+1
		}
		return text
	case Number:
		return n.Raw()
	}
	return ""
}

// Key returns the name of an object member, and "" for any other value.
func (n Node) Key() string {
	if n.tree == nil || n.node().keyEnd == 0 {
		return ""
	}
	quoted := n.tree.source[n.node().keyStart:n.node().keyEnd]
	if n.tree.escapedKey {
		return unquote(quoted)
	}
	return quoted[1 : len(quoted)-1]
}

// Parent returns the array or object that holds the value.
func (n Node) Parent() Node {
	if n.tree == nil || n.node().parent < 0 {
		return Node{}
	}
	return Node{n.tree, n.node().parent}
}

// Children yields the members of an object or the elements of an array.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		for at, end := n.at+1, n.node().next; at < end && yield(Node{n.tree, at}); at = n.tree.nodes[at].next {
		}
	}
}

// Empty reports whether the value has no children.
func (n Node) Empty() bool { return n.tree == nil || n.node().next == n.at+1 }

// Get returns the member of an object with this name.
func (n Node) Get(key string) Node {
	for child := range n.Children() {
		if c := child.node(); (int(c.keyEnd-c.keyStart) == len(key)+2 || n.tree.escapedKey) && child.Key() == key {
			return child
		}
	}
	return Node{}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer returns the value's JSON Pointer (RFC 6901). The names of hidden members are written as "-".
func (n Node) Pointer(hidden map[Node]bool) string {
	parent := n.Parent()
	switch {
	case parent.Kind() == Absent:
		return ""
	case parent.Kind() == Array:
		return parent.Pointer(hidden) + "/" + strconv.Itoa(int(n.node().keyStart))
	case hidden[n]:
		return parent.Pointer(hidden) + "/-"
	}
	return parent.Pointer(hidden) + "/" + pointerEscaper.Replace(n.Key())
}

// Filter returns an object or array with only the children that keep accepts, each as it was written.
func (n Node) Filter(keep func(Node) bool) string {
	raw := n.Raw()
	out := append(make([]byte, 0, len(raw)), raw[0])
	for child := range n.Children() {
		if !keep(child) {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		if raw[0] == '{' {
			out = append(out, child.Member()...)
		} else {
			out = append(out, child.Raw()...)
		}
	}
	return stringOf(append(out, raw[len(raw)-1]))
}

// Replace returns the whole text with this value swapped for other JSON.
func (n Node) Replace(json string) string {
	return n.tree.source[:n.node().start] + json + n.tree.source[n.node().end:]
}

// Edit returns an edit, for Splice on the whole text, that swaps this value for other JSON.
func (n Node) Edit(json string) Edit {
	return Edit{Start: int(n.node().start), End: int(n.node().end), With: json}
}

// stringOf converts bytes that nothing else holds.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), bytesOf(quoted)) // half a surrogate pair becomes U+FFFD
	return stringOf(plain)
}

// AppendQuote appends s as a JSON string.
func AppendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, bytesOf(s)) // invalid UTF-8 becomes U+FFFD
	return dst
}

// Quote returns s as a JSON string.
func Quote(s string) string { return stringOf(AppendQuote(make([]byte, 0, len(s)+8), s)) }
