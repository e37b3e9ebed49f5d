package jsontree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func same(t *testing.T, got, want any) {
	t.Helper()
	if got, want := fmt.Sprint(got), fmt.Sprint(want); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestValuesAreReadAsTheyWereWritten(t *testing.T) {
	root := Index(` { "a\u0062" : [ -1.50e0 , "x\\" , null ] , "c/~" : { } } `)
	list := slices.Collect(root.Get("ab").Children())
	same(t, []string{list[0].Text(), list[1].Text(), list[1].Raw(), list[2].Text()}, []string{"-1.50e0", `x\`, `"x\\"`, ""})
	same(t, []bool{list[0].Kind() == Number, list[2].Set(), root.Get("c/~").Empty(), root.Get("no").Get("such").Set()}, "[true false true false]")
	same(t, list[1].Pointer(nil)+" "+root.Get("c/~").Pointer(nil), "/ab/1 /c~1~0")
	same(t, list[1].Pointer(map[Node]bool{root.Get("ab"): true}), "/-/1")
	same(t, root.Filter(func(n Node) bool { return n.Key() != "ab" }), `{"c/~" : { }}`)
}

func TestNestingIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + `"x"` + strings.Repeat("]", depth) }
	same(t, Index(nested(MaxDepth)).Set(), true)
	same(t, Index(nested(MaxDepth+1)).Set(), false)
	same(t, Leaves(nil, Index(Quote(nested(MaxDepth+1))))[0].Text, nested(MaxDepth+1))
}

func TestLeavesAreEveryTextWithItsFieldAndPath(t *testing.T) {
	var got []string
	for _, l := range Leaves(nil, Index(`{"guest":{"name":"Li","tel":[138]},"a@b.c":true,"raw":"{\"k\":\"v\",\"k\":\"w\"}","cut":"{\"k\":1","none":""}`)) {
		got = append(got, l.Text+"|"+l.Field+"|"+l.Path())
	}
	same(t, got, []string{"Li|guest.name|/guest/name", "138|guest.tel|/guest/tel/0", "a@b.c||/a@b.c", "v|raw.k|/raw/k", "w|raw.k|/raw/k", `{"k":1|cut|/cut`})
}

func TestRewriteChangesOnlyTheSpanAndEscapesForEveryLevel(t *testing.T) {
	for source, want := range map[string]string{
		`[ "\u00e9\ud83d\ude00\n42\/" ]`: `[ "\u00e9\ud83d\ude00\n<\">\/" ]`,
		`["\ud83d42\ud83d\u0041"]`:       `["\ud83d<\">\ud83d\u0041"]`,
		`["a\u0034\u0032b"]`:             `["a<\">b"]`,
		`{"a": -1425.0}`:                 `{"a": "-1<\">5.0"}`,
		`{"\t 42":1}`:                    `{"\t <\">":1}`,
		`"{\"a\":\"\\u00e9 42\"}"`:       `"{\"a\":\"\\u00e9 <\\\">\"}"`,
		`"[42]"`:                         `"[\"<\\\">\"]"`,
	} {
		l := &Leaves(nil, Index(source))[0]
		at := strings.Index(l.Text, "42")
		same(t, Rewrite(source, []Edit{{l, at, at + 2, `<">`}}), want)
	}
}

// FuzzRewriteEditsOneLeafAndKeepsTheRest takes UTF-8 only, since package event mends an input before it is indexed.
func FuzzRewriteEditsOneLeafAndKeepsTheRest(f *testing.F) {
	for _, seed := range []string{
		`{"a b":["x\ny",12.5,{"c":"\ud83d\ude00\ud83d好"}]}`, `"{\"a\":\"[\\\"\\\\u00e9z\\\", 7]\"}"`, ` 1 `, `["\\","\\\"","\udc00\ud83d\ud83d\ude00"]`,
	} {
		for n := range uint(4) {
			f.Add(seed, n, n, n+1)
		}
	}
	f.Fuzz(func(t *testing.T, source string, which, from, size uint) {
		if !utf8.ValidString(source) || !json.Valid([]byte(source)) {
			return
		}
		before := Leaves(nil, Index(source))
		if len(before) == 0 {
			return
		}
		l := &before[which%uint(len(before))]
		runes := []rune(l.Text)
		from %= uint(len(runes))
		start, end := len(string(runes[:from])), len(string(runes[:from+size%uint(len(runes)+1-int(from))]))
		const with = "\x01\"\\é" // no JSON holds it raw, so the edited text stays one leaf
		outer, outerStart, outerEnd := l.Outermost(start, end)
		if outerStart > outerEnd || outerEnd > len(outer.Text) {
			t.Fatalf("%d to %d is outside %q", outerStart, outerEnd, outer.Text)
		}
		rewritten := Rewrite(source, []Edit{{l, start, end, with}})
		if !json.Valid([]byte(rewritten)) {
			t.Fatalf("not JSON: %s", rewritten)
		}
		after := Leaves(nil, Index(rewritten))
		l.Text = l.Text[:start] + with + l.Text[end:]
		if !slices.EqualFunc(before, after, func(a, b Leaf) bool { return a.Text == b.Text }) {
			t.Errorf("%s became %s", source, rewritten)
		}
	})
}
