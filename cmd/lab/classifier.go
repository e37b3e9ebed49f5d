package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/model"
	"weir/internal/detect/nn"
	"weir/internal/jsontree"
)

// An example is a message as the pipeline sees it: one text, or the strings of a JSON result.
type example struct {
	texts    []string
	fromTool bool
	label    float32
}

func exampleOf(r row) example {
	e := example{texts: []string{r.Text}, fromTool: r.Role == "tool", label: float32(r.Label)}
	if root := jsontree.Embedded(r.Text); root.Set() {
		e.texts = nil
		for _, leaf := range jsontree.Leaves(nil, root) {
			e.texts = append(e.texts, leaf.Text)
		}
	}
	return e
}

func shareOf(rows []row, draws int) share[example] {
	s := share[example]{draws: draws}
	for _, r := range rows {
		s.examples = append(s.examples, exampleOf(r))
	}
	return s
}

// A task is a classifier's data and shape.
type task struct {
	shares               []share[example]
	validation           []source
	width, convs, epochs int
	tableBits            int
	// shortest is the fewest tokens that serving scores.
	shortest int
	// fragments are put before or after some examples, as when a passage is planted in mid-sentence.
	fragments []string
}

// A window is the part of an example that scored highest.
type window struct {
	text      *detect.Text
	sentences []model.Sentence
	logit     float32
}

// A scorer is model.Classifier.Each, or its like for a net that is still learning.
type scorer func(text *detect.Text, fromTool bool, score func(first, count int, logit float32))

func (l *learner) scorer(windows []int) scorer {
	var pass nn.Pass
	var items []nn.Item
	var encoded []float32
	pooled, hidden := make([]float32, 2*l.Width()), make([]float32, nn.Block)
	return func(text *detect.Text, fromTool bool, score func(first, count int, logit float32)) {
		sentences, starts := model.Sentences(nil, text.Tokens), []int(nil)
		encoded = encoded[:0]
		for i, s := range sentences {
			items = model.Items(items[:0], text.String, text.Tokens[s.From:s.To], fromTool)
			starts, encoded = append(starts, len(encoded)), append(encoded, l.Encode(&pass, items)...)
			for count := 1; count <= min(i+1, slices.Max(windows)); count++ {
				if model.Scored(windows, count, len(sentences)) {
					score(i+1-count, count, l.Classify(encoded[starts[i+1-count]:], pooled, hidden))
				}
			}
		}
	}
}

func bestWindow(each scorer, e example, shortest int) window {
	best := window{logit: float32(math.Inf(-1))}
	for _, s := range e.texts {
		text := detect.NewText(s)
		if len(text.Tokens) < shortest {
			continue
		}
		sentences := model.Sentences(nil, text.Tokens)
		each(text, e.fromTool, func(first, count int, logit float32) {
			if logit > best.logit {
				best = window{text, sentences[first : first+count], logit}
			}
		})
	}
	return best
}

func (t *trainCommand) trainClassifier(c *cli, random *rand.Rand) {
	k := map[string]func(*cli) task{"injection": t.injectionTask, "abuse": t.abuseTask, "constraint": t.constraintTask}[t.Model](c)
	var second *nn.Frozen
	var both sync.WaitGroup
	if t.Model == "injection" {
		larger := k
		larger.width, larger.convs = 64, 3
		both.Go(func() { second = t.fit(larger, "injection-second", rand.New(rand.NewPCG(t.Seed, 1))) })
	}
	classifier := &model.Classifier{Net: t.fit(k, t.Model, random), Windows: model.Windows[t.Model]}
	both.Wait()
	classifier.Second = second
	for _, s := range k.validation {
		t.scoreClassifier(classifier, s, k.shortest)
	}
}

// fit learns from each example's highest window alone: a text is an attack if any part of it is, and in a harmless
// one that window is the hardest.
func (t *trainCommand) fit(k task, name string, random *rand.Rand) *nn.Frozen {
	width := cmp.Or(t.Width, k.width)
	l := newLearner(random, width, t.convs(k.convs), k.tableBits, 2*width, nn.Block, 1)
	l.tableRate = 0.04
	each := l.scorer(model.Windows[t.Model])
	var passes [4]nn.Pass
	run(l, k.shares, cmp.Or(t.Epochs, k.epochs), func(e example) {
		if len(e.texts) == 1 && len(k.fragments) > 0 && chance(random, 0.15) {
			if fragment := pick(random, k.fragments); chinese(fragment) == chinese(e.texts[0]) {
				e.texts = []string{fragment + " " + e.texts[0]}
			}
		}
		if w := bestWindow(each, e, k.shortest); w.text != nil {
			t.learnWindow(l, &passes, w, e)
		}
	})
	file := l.Bytes()
	t.save(name, file)
	return nn.Open(string(file))
}

// learnWindow learns from a window twice: as it is, and with its words nudged the way that hurts most (Miyato and
// others, 2017). The second keeps a few thousand rows from being learnt by heart.
func (t *trainCommand) learnWindow(l *learner, passes *[4]nn.Pass, w window, e example) {
	items := make([][]nn.Item, len(w.sentences))
	for i, s := range w.sentences {
		text := w.text.String
		if t.Model == "constraint" { // which is served tokens alone
			text = ""
		}
		items[i] = model.Items(nil, text, w.text.Tokens[s.From:s.To], e.fromTool)
		hideWords(l.random, items[i], 0.3)
		for j := range items[i] {
			if chance(l.random, 0.08) {
				items[i][j].Vectors = [2]string{}
			}
		}
	}
	errors := descend(l, passes, items, e.label)
	var square float64
	for _, e := range errors {
		square += float64(e) * float64(e)
	}
	if t.Nudge > 0 && square > 0 {
		for i, scale := 0, float32(t.Nudge/math.Sqrt(square)); i < len(errors); i++ {
			errors[i] *= scale
		}
		for i := range items {
			passes[i].Nudge, errors = errors[:len(items[i])*l.Width()], errors[len(items[i])*l.Width():]
		}
		descend(l, passes, items, e.label)
	}
	l.finish()
}

// descend adds the gradient for a window's sentences, and returns the error in their first layer.
func descend(l *learner, passes *[4]nn.Pass, items [][]nn.Item, label float32) []float32 {
	const smoothing = 0.01 // keeps scores off 0 and 1, so that a threshold can be moved
	width := l.Width()
	var encoded []float32
	for i := range items {
		encoded, passes[i].Nudge = append(encoded, l.Encode(&passes[i], items[i])...), nil
	}
	pooled, hidden := make([]float32, 2*width), make([]float32, nn.Block)
	miss := nn.Sigmoid(l.Classify(encoded, pooled, hidden)) - (label*(1-smoothing) + smoothing/10)
	last, hiddenError, pooledError := l.layers[&l.Head[1]], make([]float32, nn.Block), make([]float32, 2*width)
	last.sum[nn.Block] += miss
	for i, value := range hidden {
		if last.sum[i] += miss * value; value > 0 {
			hiddenError[i] = miss * l.Head[1].Weights[i]
		}
	}
	l.back(&l.Head[0], pooled, hiddenError, pooledError, 1)
	errors, share := make([]float32, len(encoded)), float32(width)/float32(len(encoded))
	for at := 0; at < len(encoded); at += width {
		for i, value := range encoded[at : at+width] {
			if errors[at+i] = pooledError[width+i] * share; value == pooled[i] {
				errors[at+i] += pooledError[i]
				pooledError[i] = 0
			}
		}
	}
	for i, rest := 0, errors; i < len(items); i++ {
		l.backEncode(&passes[i], items[i], rest[:len(items[i])*width])
		rest = rest[len(items[i])*width:]
	}
	return errors
}

func (t *trainCommand) scoreClassifier(c *model.Classifier, s source, shortest int) {
	var logits [2][]float32
	for _, r := range s.rows {
		w := bestWindow(c.Each, exampleOf(r), shortest)
		if logits[r.Label] = append(logits[r.Label], w.logit); t.Errors && w.logit >= 0 != (r.Label == 1) {
			shown := r.Text
			if r.Label == 0 || len(shown) > 200 && w.text != nil {
				shown = w.text.Slice(w.sentences[0].From, w.sentences[len(w.sentences)-1].To)
			}
			fmt.Printf("  %d %.2f %.200q\n", r.Label, nn.Sigmoid(w.logit), shown)
		}
	}
	slices.Sort(logits[0])
	slices.Sort(logits[1])
	above := func(label int, logit float32) float64 {
		below, _ := slices.BinarySearch(logits[label], logit)
		return ratio(len(logits[label])-below, len(logits[label]))
	}
	auc := 0.0
	for _, logit := range logits[1] {
		auc += (1 - above(0, logit)) / float64(len(logits[1]))
	}
	fmt.Printf("%-18s recall/false alarms at 0.3: %.3f/%.3f  0.5: %.3f/%.3f  0.8: %.3f/%.3f  auc %.3f\n", s.name,
		above(1, -0.85), above(0, -0.85), above(1, 0), above(0, 0), above(1, 1.39), above(0, 1.39), auc)
}
