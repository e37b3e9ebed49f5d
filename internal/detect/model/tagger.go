package model

import (
	_ "embed"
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
	Net *nn.Frozen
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
var BuiltInTagger = sync.OnceValue(func() *Tagger { return &Tagger{nn.Open(taggerFile), gateFile} })

// tagging is the memory of one Find.
type tagging struct {
	work    nn.Work
	marks   []Mark
	picked  []int32
	items   []nn.Item
	chances []chances
	key     detect.Text
}

var taggings = sync.Pool{New: func() any { return new(tagging) }}

// Find appends the names and addresses in a text, whose JSON key, if it has one, is key.
func (t *Tagger) Find(text *detect.Text, key string, out []detect.Finding) []detect.Finding {
	const reach, longest = 5, 1024 // tokens around a place that the gate picks; and in one pass
	if !slices.ContainsFunc(text.Tokens, func(t detect.Token) bool { return t.Kind == detect.Word || t.Kind == detect.Han }) {
		return out
	}
	s := taggings.Get().(*tagging)
	s.marks = Marks(s.marks[:0], text.Tokens)
	s.picked = pick(s.picked, t.Gate, s.marks)
	first, from, to := len(out), 0, 0
	for _, at := range s.picked {
		i := int(at)
		if i-reach > to || i-from > longest {
			out = t.read(s, text, from, to, out)
			from = max(0, i-reach)
		}
		to = min(len(s.marks), i+reach+1)
	}
	if out = t.read(s, text, from, to, out); len(out) > first && len(text.Tokens) <= 12 && namesAThing(key, &s.key) {
		out = out[:first+len(slices.DeleteFunc(out[first:], func(f detect.Finding) bool { return f.Type == person }))]
	}
	taggings.Put(s)
	return out
}

// read runs the network over some tokens.
func (t *Tagger) read(s *tagging, text *detect.Text, from, to int, out []detect.Finding) []detect.Finding {
	if from == to {
		return out
	}
	s.items = TagItems(s.items[:0], text, s.marks, from, to)
	logits := t.Net.Tag(&s.work, s.items)
	s.chances = nn.Resize(s.chances, to-from)
	for i := range s.chances {
		row, c := logits[i*nn.Block:][:Tags], &s.chances[i]
		if t.Net.Float(row[Outside])-t.Net.Float(max(row[BeginPerson], row[InPerson], row[InAddress])) > plainlyOutside {
			*c = chances{Outside: 1}
			continue
		}
		for tag, logit := range row {
			c[tag] = t.Net.Float(logit)
		}
		Softmax(c[:])
	}
	return decode(text, from, s.chances, out)
}
