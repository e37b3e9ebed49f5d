package model

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// A Classifier scores windows of a text. Each sentence is encoded alone, so a passage scores the same wherever it
// is buried, and a long text costs no more a word than a short one.
type Classifier struct {
	Net *nn.Frozen
	// Windows are the numbers of sentences that are scored together, ascending from 1 to at most longestWindow.
	Windows []int
	// Second, if set, is a larger net that also reads the few windows that are not plainly harmless. The two err in
	// different places, so their mean is better than either.
	Second *nn.Frozen
}

var (
	//go:embed weights/injection.bin
	injectionFile string
	//go:embed weights/injection-second.bin
	secondFile string
	//go:embed weights/abuse.bin
	abuseFile string
	//go:embed weights/constraint.bin
	constraintFile string
)

// ShortestInjection is the fewest tokens that are worth scoring for injection. Most values in JSON have fewer.
const ShortestInjection = 4

// Windows are each classifier's, by name.
var Windows = map[string][]int{"injection": {1, 2}, "abuse": {1, 3}, "constraint": {1}}

const longestWindow = 3

func load(name, file string) *Classifier {
	return &Classifier{Net: nn.Open(file).Keep(lexicon[meaningsAt:][:meaningRows*MeaningWidth]), Windows: Windows[name]}
}

// The embedded classifiers.
var (
	Injection = sync.OnceValue(func() *Classifier {
		c := load("injection", injectionFile)
		c.Second = nn.Open(secondFile)
		return c
	})
	Abuse      = sync.OnceValue(func() *Classifier { return load("abuse", abuseFile) })
	Constraint = sync.OnceValue(func() *Classifier { return load("constraint", constraintFile) })
)

// Scored reports whether a window of count sentences is scored in a text that has so many.
func Scored(windows []int, count, sentences int) bool {
	return slices.Contains(windows, count) || count == sentences
}

// A reading is the state of one text's scoring.
type reading struct {
	text      string
	tokens    []detect.Token
	sentences []Sentence
	fromTool  bool

	own, second memory
	work        nn.Work
	items       []nn.Item
	joined      []int16
	alone       []float32 // each sentence's logit
	spans       []span
}

// A memory holds one net's encoding of the last few sentences, so that the windows that share one encode it once.
type memory [longestWindow]struct {
	sentence int // from 1
	encoded  []int16
}

// A span is a window of sentences and its logit.
type span struct {
	first, count int
	logit        float32
}

var readings = sync.Pool{New: func() any { return new(reading) }}

// read returns a reading that has no sentences yet.
func read(text string, tokens []detect.Token, fromTool bool) *reading {
	r := readings.Get().(*reading)
	r.text, r.tokens, r.sentences, r.fromTool = text, tokens, r.sentences[:0], fromTool
	for i := range r.own {
		r.own[i].sentence, r.second[i].sentence = 0, 0
	}
	return r
}

func (r *reading) release() {
	r.text, r.tokens = "", nil
	readings.Put(r)
}

func (r *reading) encoded(net *nn.Frozen, m *memory, i int) []int16 {
	slot := &m[i%len(m)]
	if slot.sentence != i+1 {
		r.items = Items(r.items[:0], r.text, r.tokens[r.sentences[i].From:r.sentences[i].To], r.fromTool)
		slot.sentence, slot.encoded = i+1, net.Encode(&r.work, slot.encoded, r.items)
	}
	return slot.encoded
}

func (r *reading) logit(net *nn.Frozen, m *memory, first, count int) float32 {
	if count == 1 {
		return net.Classify(&r.work, r.encoded(net, m, first))
	}
	r.joined = r.joined[:0]
	for i := range count {
		r.joined = append(r.joined, r.encoded(net, m, first+i)...)
	}
	return net.Classify(&r.work, r.joined)
}

// logit returns a window's logit, once the second net has had its say.
func (c *Classifier) logit(r *reading, first, count int) float32 {
	// Documents are full of imperatives and have many windows, so a tool's must be surer. Chosen on data/injection/dev.
	const harmless, ownShare, toolMargin = -4, 0.4, 0.6
	logit := r.logit(c.Net, &r.own, first, count)
	if c.Second != nil && logit > harmless {
		// The conversions keep a processor from fusing the operations, which would round differently.
		logit = float32(ownShare*logit) + float32((1-ownShare)*r.logit(c.Second, &r.second, first, count))
		if r.fromTool {
			logit -= toolMargin
		}
	}
	return logit
}

func (c *Classifier) each(r *reading, score func(first, count int, logit float32)) {
	r.sentences = Sentences(r.sentences, r.tokens)
	for end := 1; end <= len(r.sentences); end++ {
		for count := 1; count <= min(end, c.Windows[len(c.Windows)-1]); count++ {
			if Scored(c.Windows, count, len(r.sentences)) {
				score(end-count, count, c.logit(r, end-count, count))
			}
		}
	}
}

// Each gives every window of a text's Sentences to score: the index of its first, how many it has, and its logit.
func (c *Classifier) Each(text *detect.Text, fromTool bool, score func(first, count int, logit float32)) {
	r := read(text.String, text.Tokens, fromTool)
	defer r.release()
	c.each(r, score)
}

// Score returns the chance for one sentence. It takes only tokens, and so does without the stems of rare words.
func (c *Classifier) Score(tokens []detect.Token) float32 {
	if len(tokens) == 0 {
		return 0
	}
	r := read("", tokens, false)
	defer r.release()
	r.sentences = append(r.sentences, Sentence{0, min(len(tokens), nn.MostPooled)})
	return nn.Sigmoid(c.logit(r, 0, 1))
}

// Find returns a text's highest score, and appends like, with its span and score set, for each passage that reaches
// the threshold. A passage is the smallest window that does, and the suspect sentences next to it.
func (c *Classifier) Find(text *detect.Text, fromTool bool, threshold float32, like detect.Finding, out []detect.Finding) (float32, []detect.Finding) {
	const suspect = 2.5 // how far below the threshold's logit
	if len(text.Tokens) == 0 {
		return 0, out
	}
	r := read(text.String, text.Tokens, fromTool)
	defer r.release()
	limit, best := float32(math.Log(float64(threshold)/float64(1-threshold))), float32(math.Inf(-1))
	r.alone, r.spans = r.alone[:0], r.spans[:0]
	c.each(r, func(first, count int, logit float32) {
		if best = max(best, logit); count == 1 {
			r.alone = append(r.alone, logit)
		}
		if logit >= limit {
			r.spans = append(r.spans, span{first, count, logit})
		}
	})
	sentences, alone := r.sentences, r.alone
	done := 0 // sentences that a finding has taken
	for _, w := range r.spans {
		from, to := w.first, w.first+w.count
		if to <= done || w.count > 1 && slices.Max(alone[from:to]) >= limit {
			continue
		}
		for from = max(from, done); from > done && alone[from-1] >= limit-suspect; from-- {
		}
		for ; to < len(sentences) && alone[to] >= limit-suspect; to++ {
		}
		like.Start, like.End = int(text.Tokens[sentences[from].From].Start), int(text.Tokens[sentences[to-1].To-1].End)
		like.Score = nn.Sigmoid(max(w.logit, slices.Max(alone[from:to])))
		out, done = append(out, like), to
	}
	return nn.Sigmoid(best), out
}
