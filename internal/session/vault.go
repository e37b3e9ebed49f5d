package session

import (
	"slices"
	"strconv"
	"strings"

	"weir/internal/detect"
	"weir/internal/wire"
)

// Origins are the sources that have supplied a value. They decide how much of it a reply gets back.
type Origins uint8

// The origins.
const (
	FromUser Origins = 1 << iota
	FromSystem
	FromTool
	FromInternalTool
	FromModel
)

// A Value is personal data that the session has seen.
type Value struct {
	Type string
	// N numbers its placeholder. It is zero for a value that got none, and whose Text is not kept.
	N    int
	Text string
	// Key is equal for all spellings of the value; it is "" with no Text.
	Key     string
	Origins Origins
	// Phrases are the token hashes by which the value, or a part of a name, is known when it comes again.
	Phrases []Phrase
}

// A Phrase is a run of tokens.
type Phrase struct {
	Hashes  []uint64
	Capital bool // it counts only with a capital, because it is an ordinary word too, or only a part of the value
}

// Placeholder returns what stands for the value in a text.
func (v *Value) Placeholder() string { return "[" + v.Type + "_" + strconv.Itoa(v.N) + "]" }

// A Known is what a Vault remembers about a phrase.
type Known struct {
	Type    string
	Capital bool
}

// A Vault holds a session's personal values: one value, one placeholder, for the life of the session.
type Vault struct {
	// Phrases finds the values again in later texts.
	Phrases detect.Dictionary[Known]

	// A few values are in a list, and more in the index: by placeholder, and by "=" and Key.
	values []*Value
	index  map[string]*Value
	counts []count
}

// Put adds a value, or the new origins of one that is there. Putting it twice changes nothing.
func (v *Vault) Put(value Value) {
	for _, phrase := range value.Phrases {
		if !v.Knows(phrase) {
			var room [8]detect.Token
			v.Phrases.AddTokens(phrase.tokens(room[:0]), Known{value.Type, phrase.Capital})
		}
	}
	if value.N == 0 {
		return
	}
	if i := v.countOf(value.Type); i < 0 {
		v.counts = append(v.counts, count{value.Type, value.N})
	} else {
		v.counts[i].n = max(v.counts[i].n, value.N)
	}
	if value.Key == "" {
		return
	}
	if old := v.ByKey(value.Key); old != nil {
		old.Origins |= value.Origins
		return
	}
	v.add(new(Value{Type: value.Type, N: value.N, Text: value.Text, Key: value.Key, Origins: value.Origins}))
}

func (v *Vault) add(value *Value) {
	const few = 16
	if v.values = append(v.values, value); len(v.values) > few && v.index == nil {
		v.index = map[string]*Value{}
	}
	if v.index != nil {
		for _, value := range v.values {
			v.index[value.Placeholder()], v.index["="+value.Key] = value, value
		}
		v.values = v.values[:0]
	}
}

// Reset empties the vault, and keeps some of its memory.
func (v *Vault) Reset() {
	v.Phrases.Reset()
	clear(v.values)
	v.values, v.index, v.counts = v.values[:0], nil, v.counts[:0]
}

func (p Phrase) tokens(out []detect.Token) []detect.Token {
	for _, hash := range p.Hashes {
		out = append(out, detect.Token{Hash: hash})
	}
	return out
}

// Knows reports whether the phrase is already found wherever p would be.
func (v *Vault) Knows(p Phrase) bool {
	var room [8]detect.Token
	end, known := v.Phrases.Longest(p.tokens(room[:0]), 0)
	return end == len(p.Hashes) && len(known) > 0 && (p.Capital || !known[len(known)-1].Capital)
}

// ByKey returns the value with this Key, or nil.
func (v *Vault) ByKey(key string) *Value {
	if i := slices.IndexFunc(v.values, func(value *Value) bool { return value.Key == key }); i >= 0 {
		return v.values[i]
	}
	return v.index["="+key]
}

// ByPlaceholder returns the value that the session issued this placeholder for, or nil.
func (v *Vault) ByPlaceholder(placeholder string) *Value {
	for _, value := range v.values {
		if strings.Contains(placeholder, value.Type) && value.Placeholder() == placeholder {
			return value
		}
	}
	return v.index[placeholder]
}

type count struct {
	typ string
	n   int
}

func (v *Vault) countOf(typ string) int {
	return slices.IndexFunc(v.counts, func(c count) bool { return c.typ == typ })
}

// Count returns the highest number that is taken for a type.
func (v *Vault) Count(typ string) int {
	if i := v.countOf(typ); i >= 0 {
		return v.counts[i].n
	}
	return 0
}

// Fields is the stored form.
func (v *Value) Fields(c *wire.Codec) {
	wire.String(c, 1, &v.Type)
	wire.Int(c, 2, &v.N)
	wire.String(c, 3, &v.Text)
	wire.String(c, 4, &v.Key)
	wire.Int(c, 5, &v.Origins)
	wire.List(c, 6, &v.Phrases)
}

// Fields is the stored form.
func (p *Phrase) Fields(c *wire.Codec) {
	wire.Ints(c, 1, &p.Hashes)
	wire.Bool(c, 2, &p.Capital)
}
