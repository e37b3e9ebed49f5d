package model

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/nn"
	"weir/internal/detect/phrase"
)

// A Classifier scores windows of a text. Each sentence is encoded alone, so a passage scores the same wherever it
// is buried, and a long text costs no more a word than a short one.
type Classifier struct {
	Net *nn.Net
	// Windows are the numbers of sentences that are scored together, ascending from 1.
	Windows []int
	// Second, if set, is a larger net that also reads the few windows that are not plainly harmless. The two err in
	// different places, so their mean is better than either.
	Second *Classifier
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

func load(name, file string) *Classifier {
	return &Classifier{Net: nn.Load(file), Windows: Windows[name]}
}

// The embedded classifiers.
var (
	Injection = sync.OnceValue(func() *Classifier {
		c := load("injection", injectionFile)
		c.Second = load("injection", secondFile)
		return c
	})
	Abuse      = sync.OnceValue(func() *Classifier { return load("abuse", abuseFile) })
	Constraint = sync.OnceValue(func() *Classifier { return load("constraint", constraintFile) })
)

// A Sentence is tokens From to To of a text.
type Sentence struct{ From, To int }

// Sentences appends the sentences of a text. A very long one is cut into pieces, which a window of two joins again.
func Sentences(out []Sentence, tokens []detect.Token) []Sentence {
	const shortest, longest = 3, 56 // tokens
	from := 0
	for i := 1; i <= len(tokens); i++ {
		if i == len(tokens) || i-from >= longest || i-from >= shortest && phrase.StartsSentence(tokens, i) {
			out, from = append(out, Sentence{from, i}), i
		}
	}
	return out
}

// Items appends the network's inputs for a sentence, one for each word. fromTool is a feature of every word, since
// a request is normal from a user and an attack in a document.
func Items(out []nn.Item, text string, tokens []detect.Token, fromTool bool) []nn.Item {
	role, before := uint64(0), uint64(0)
	if fromTool {
		role = 1
	}
	for i := 0; i < len(tokens); {
		t := &tokens[i]
		word, hash, length := wordAt(tokens, i)
		if i += length; t.Kind == detect.Number {
			hash = 1
		}
		if hash == before && t.Kind == detect.Punct {
			continue
		}
		shape := uint64(t.Kind)
		if before == 0 {
			shape |= 4
		}
		item := nn.Item{Rows: [nn.Features]uint32{IdentityRow: feature(1, hash, 0), PairRow: feature(2, before, hash), 2: feature(3, shape, role)}}
		if meaning := word.meaning(); meaning != "" {
			item.Vectors = [2]string{meaning[:nn.Block], meaning[nn.Block:]}
		} else if t.Kind == detect.Han { // a rare word is known by its first and last characters
			item.Rows[3], item.Rows[4] = feature(1, detect.Mix(0, t.Hash), 0), feature(1, detect.Mix(0, tokens[i-1].Hash), 0)
		} else if t.Kind == detect.Word && t.Length > 5 && text != "" { // and in other languages by its stem
			item.Rows[3] = feature(4, stem(text[t.Start:t.End]), 0)
		}
		out, before = append(out, item), hash
	}
	return out
}

func stem(word string) uint64 {
	letters := 0
	for at := range word {
		if letters++; letters > 5 {
			return detect.Hash(word[:at])
		}
	}
	return detect.Hash(word)
}

// A span is a window of sentences and its logit.
type span struct {
	first, count int
	logit        float32
}

// Pooled sets a window's input to the head from its sentences' encoded words: each value's maximum, then its mean.
func Pooled(out, encoded []float32) {
	width := len(out) / 2
	copy(out, encoded[:width])
	clear(out[width:])
	nn.Pool(out[:width], out[width:], encoded)
	share := float32(width) / float32(len(encoded))
	for i := range out[width:] {
		out[width+i] *= share
	}
}

// Logit runs the head on a pooled window. hidden is left holding its middle layer.
func (c *Classifier) Logit(pooled, hidden []float32) float32 {
	c.Net.Head[0].Apply(hidden, pooled, 1)
	last := &c.Net.Head[1]
	logit := last.Bias[0]
	for i, weight := range last.Weights {
		hidden[i] = max(hidden[i], 0)
		logit += hidden[i] * weight
	}
	return logit
}

// Each gives every window's logit to score, with the index of its first sentence and how many it has.
func (c *Classifier) Each(text string, tokens []detect.Token, sentences []Sentence, fromTool bool, score func(first, count int, logit float32)) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	width, most := c.Net.Width(), c.Windows[len(c.Windows)-1]
	// recent holds the last few sentences, pooled, each followed by its number of words.
	size := 2*width + 1
	recent, window, hidden := nn.Resize(s.values[0], most*size), nn.Resize(s.values[1], 2*width), nn.Resize(s.values[2], len(c.Net.Head[0].Bias))
	s.values = [3][]float32{recent, window, hidden}
	for i, sentence := range sentences {
		s.items = Items(s.items[:0], text, tokens[sentence.From:sentence.To], fromTool)
		own := recent[i%most*size:][:size]
		Pooled(own[:2*width], c.Net.Encode(&s.pass, s.items))
		words := float32(len(s.items))
		own[2*width] = words
		copy(window, own)
		for count := 1; count <= min(most, i+1); count++ {
			if count > 1 {
				other := recent[(i+1-count)%most*size:][:size]
				share := other[2*width] / (words + other[2*width])
				for j := range width {
					if other[j] > window[j] {
						window[j] = other[j]
					}
					window[width+j] += share * (other[width+j] - window[width+j])
				}
				words += other[2*width]
			}
			if slices.Contains(c.Windows, count) || count == len(sentences) {
				score(i+1-count, count, c.review(c.Logit(window, hidden), text, tokens, sentences[i+1-count:i+1], fromTool))
			}
		}
	}
}

// review returns a window's logit once the second net has had its say.
func (c *Classifier) review(logit float32, text string, tokens []detect.Token, window []Sentence, fromTool bool) float32 {
	// Documents are full of imperatives and have many windows, so a tool's must be surer. Chosen on data/injection/dev.
	const harmless, ownShare, toolMargin = -4, 0.4, 0.6
	if c.Second != nil && logit > harmless {
		c.Second.Each(text, tokens, window, fromTool, func(_, count int, second float32) {
			if count == len(window) {
				logit = ownShare*logit + (1-ownShare)*second
			}
		})
		if fromTool {
			logit -= toolMargin
		}
	}
	return logit
}

// Score returns the chance for one sentence. It takes only tokens, and so does without the stems of rare words.
func (c *Classifier) Score(tokens []detect.Token) (chance float32) {
	if len(tokens) > 0 {
		c.Each("", tokens, []Sentence{{0, len(tokens)}}, false, func(_, _ int, logit float32) { chance = nn.Sigmoid(logit) })
	}
	return chance
}

// Find returns a text's highest score, and appends like, with its span and score set, for each passage that reaches
// the threshold. A passage is the smallest window that does, and the suspect sentences next to it.
func (c *Classifier) Find(text *detect.Text, fromTool bool, threshold float32, like detect.Finding, out []detect.Finding) (float32, []detect.Finding) {
	const suspect = 2.5 // how far below the threshold's logit
	if len(text.Tokens) == 0 {
		return 0, out
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	var buffer [16]Sentence
	sentences := Sentences(buffer[:0], text.Tokens)
	limit, best := float32(math.Log(float64(threshold)/float64(1-threshold))), float32(math.Inf(-1))
	alone := nn.Resize(s.values[0], len(sentences))
	s.values[0], s.spans = alone, s.spans[:0]
	c.Each(text.String, text.Tokens, sentences, fromTool, func(first, count int, logit float32) {
		if best = max(best, logit); count == 1 {
			alone[first] = logit
		}
		if logit >= limit {
			s.spans = append(s.spans, span{first, count, logit})
		}
	})
	done := 0 // sentences that a finding has taken
	for _, w := range s.spans {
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
