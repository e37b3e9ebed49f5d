package session

import (
	"strconv"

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

	values map[string]*Value // by placeholder, and by "=" and Key
	counts map[string]int    // by type
}

// Put adds a value, or the new origins of one that is there. Putting it twice changes nothing.
func (v *Vault) Put(value Value) {
	if v.values == nil {
		v.values, v.counts = map[string]*Value{}, map[string]int{}
	}
	for _, phrase := range value.Phrases {
		if !v.Knows(phrase) {
			v.Phrases.AddTokens(phrase.tokens(), Known{value.Type, phrase.Capital})
		}
	}
	if value.N == 0 {
		return
	}
	v.counts[value.Type] = max(v.counts[value.Type], value.N)
	if value.Key == "" {
		return
	}
	if old := v.ByKey(value.Key); old != nil {
		old.Origins |= value.Origins
		return
	}
	v.values[value.Placeholder()], v.values["="+value.Key] = &value, &value
}

func (p Phrase) tokens() []detect.Token {
	tokens := make([]detect.Token, len(p.Hashes))
	for i, hash := range p.Hashes {
		tokens[i].Hash = hash
	}
	return tokens
}

// Knows reports whether the phrase is already found wherever p would be.
func (v *Vault) Knows(p Phrase) bool {
	end, known := v.Phrases.Longest(p.tokens(), 0)
	return end == len(p.Hashes) && len(known) > 0 && (p.Capital || !known[len(known)-1].Capital)
}

// ByKey returns the value with this Key, or nil.
func (v *Vault) ByKey(key string) *Value { return v.values["="+key] }

// ByPlaceholder returns the value that the session issued this placeholder for, or nil.
func (v *Vault) ByPlaceholder(placeholder string) *Value { return v.values[placeholder] }

// Count returns the highest number that is taken for a type.
func (v *Vault) Count(typ string) int { return v.counts[typ] }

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
