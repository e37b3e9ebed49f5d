package model

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// The tags. A Begin starts a span even straight after another.
const (
	Outside = iota
	BeginPerson
	InPerson
	InAddress
	Tags
)

// A Tagger finds names and street addresses. A linear gate reads every token and picks the few places worth a
// look; the network reads only those.
type Tagger struct {
	Net *nn.Net
	// Gate holds a weight, in sixteenths, for each hash of GateFeatures. With none, the network reads everything.
	Gate string
}

var (
	//go:embed weights/tagger.bin
	taggerFile string
	//go:embed weights/gate.bin
	gateFile string
)

// BuiltInTagger returns the embedded tagger.
var BuiltInTagger = sync.OnceValue(func() *Tagger { return &Tagger{nn.Load(taggerFile), gateFile} })

// A Mark is what the tagger knows of a token.
type Mark struct {
	own, word entry // they differ for a character of a Chinese word
	// identity is the token itself, or the length of a number. kind is its shape and what the lists say of it.
	identity, kind, place uint64
}

// Marks appends a mark for each token.
func Marks(out []Mark, tokens []detect.Token) []Mark {
	for i := 0; i < len(tokens); {
		word, _, length := wordAt(tokens, i)
		for at := range length {
			t := &tokens[i+at]
			m := Mark{own: word, word: word, identity: t.Hash}
			if length > 1 {
				m.own, m.place = find(detect.Mix(0, t.Hash)), word.class()<<8|uint64(length<<4|at)
			}
			shape := uint64(t.Kind)<<8 | uint64(t.Flags&^detect.Disguised)
			switch t.Kind {
			case detect.Number:
				m.identity = uint64(min(t.Length, 12))
			case detect.Word:
				shape |= uint64(min(t.Length, 3)) << 12
			}
			m.kind = m.own.class()<<16 | shape
			out = append(out, m)
		}
		i += length
	}
	return out
}

// Forget makes a mark that of a word that the lexicon lacks, for training.
func (m *Mark) Forget() { m.own, m.word, m.kind = 0, 0, m.kind&0xFFFF }

func feature(family, a, b uint64) uint32 { return uint32(detect.Mix(detect.Mix(family, a), b)) | 1<<31 }

// The places in an item's Rows that hold a word's identity. Training often hides them, so that the network learns
// from the context too.
const (
	IdentityRow = 0
	PairRow     = 1
)

// TagItems appends the network's inputs for tokens from to to.
func TagItems(out []nn.Item, text *detect.Text, marks []Mark, from, to int) []nn.Item {
	// Capitals mean much in a text that uses them, and their absence nothing in one that does not.
	cased := uint64(0)
	for _, t := range text.Tokens[max(0, from-8):min(len(text.Tokens), to+8)] {
		if t.Is(detect.Capital) {
			cased |= 1
		} else if t.Kind == detect.Word {
			cased |= 2
		} else if t.Kind == detect.Han {
			cased |= 4
		}
	}
	for i := from; i < to; i++ {
		m, t := &marks[i], &text.Tokens[i]
		last := uint64(0)
		if i == len(marks)-1 {
			last = 8
		}
		item := nn.Item{Vectors: [2]string{m.own.name(), m.word.meaning()}}
		item.Rows = [nn.Features]uint32{feature(1, m.identity, 0), 0, feature(2, m.kind&0xFFFF, cased|last), feature(3, m.kind>>16, m.kind&uint64(detect.Capital))}
		if i > 0 {
			item.Rows[PairRow] = feature(4, marks[i-1].identity, m.identity)
		}
		if t.Kind == detect.Han {
			item.Rows[4] = feature(5, m.place, 0)
		} else if t.Kind == detect.Word && t.End-t.Start > 4 {
			ending := text.String[t.End-3 : t.End]
			item.Rows[4] = feature(6, uint64(ending[0])<<16|uint64(ending[1])<<8|uint64(ending[2])|0x202020, 0)
		}
		out = append(out, item)
	}
	return out
}

// GateBits is the size of the gate's table.
const GateBits = 18

// GateFeatures returns the gate's places for a token.
func GateFeatures(marks []Mark, i int) [6]uint32 {
	var edge Mark
	before, m, after := &edge, &marks[i], &edge
	if i > 0 {
		before = &marks[i-1]
	}
	if i+1 < len(marks) {
		after = &marks[i+1]
	}
	const odd, shift, shape = 0x9E3779B97F4A7C15, 64 - GateBits, 0xFFFF
	kind := m.kind ^ m.place<<32
	return [6]uint32{
		uint32((m.identity + m.place&0xFF) * odd >> shift), uint32((kind + 1<<60) * odd >> shift),
		uint32((before.identity + 2<<60 + m.kind&0x304) * odd >> shift), uint32((after.identity + 3<<60 + m.kind&0x304) * odd >> shift),
		uint32((before.kind ^ before.place<<32 + 4<<60 + m.kind&shape<<44) * odd >> shift),
		uint32((after.kind ^ after.place<<32 + 5<<60 + m.kind&shape<<44) * odd >> shift),
	}
}

func (t *Tagger) opens(marks []Mark, i int) bool {
	sum := 0
	for _, at := range GateFeatures(marks, i) {
		sum += int(int8(t.Gate[at]))
	}
	return sum >= 0
}

type scratch struct {
	pass   nn.Pass
	marks  []Mark
	items  []nn.Item
	values [3][]float32
	spans  []span
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Find appends the names and addresses in a text, whose JSON key, if it has one, is key.
func (t *Tagger) Find(text *detect.Text, key string, out []detect.Finding) []detect.Finding {
	const reach, longest = 5, 1024 // tokens around a place that the gate picks; and in one pass
	if !slices.ContainsFunc(text.Tokens, func(t detect.Token) bool { return t.Kind == detect.Word || t.Kind == detect.Han }) {
		return out
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.marks = Marks(s.marks[:0], text.Tokens)
	first, from, to := len(out), 0, 0
	for i := range s.marks {
		if t.Gate != "" && (text.Tokens[i].Kind == detect.Punct || !t.opens(s.marks, i)) {
			continue
		}
		if i-reach > to || i-from > longest {
			out = t.read(s, text, from, to, out)
			from = max(0, i-reach)
		}
		to = min(len(s.marks), i+reach+1)
	}
	if out = t.read(s, text, from, to, out); len(out) > first && len(text.Tokens) <= 12 && namesAThing(key) {
		out = out[:first+len(slices.DeleteFunc(out[first:], func(f detect.Finding) bool { return f.Type == person }))]
	}
	return out
}

// read runs the network over some tokens.
func (t *Tagger) read(s *scratch, text *detect.Text, from, to int, out []detect.Finding) []detect.Finding {
	if from == to {
		return out
	}
	s.items = TagItems(s.items[:0], text, s.marks, from, to)
	logits := nn.Resize(s.values[0], (to-from)*nn.Block)
	t.Net.Head[0].Apply(logits, t.Net.Encode(&s.pass, s.items), to-from)
	for row := range slices.Chunk(logits, nn.Block) {
		Softmax(row[:Tags])
	}
	s.values[0] = logits
	return decode(text, from, to, logits, out)
}

// Softmax turns a token's logits into chances, in place.
func Softmax(logits []float32) {
	const negligible = -9
	top, sum := slices.Max(logits), float32(0)
	for i, logit := range logits {
		switch logit -= top; {
		case logit == 0:
			logits[i] = 1
		case logit < negligible:
			logits[i] = 0
		default:
			logits[i] = float32(math.Exp(float64(logit)))
		}
		sum += logits[i]
	}
	for i := range logits {
		logits[i] /= sum
	}
}
