package main

import (
	"math"
	"math/rand/v2"

	"weir/internal/detect/nn"
)

// A learner trains a net: Adam for its layers, in batches, and Adagrad for its table, a row at a time.
type learner struct {
	*nn.Net
	random *rand.Rand
	layers map[*nn.Dense]*gradient
	// squares is each table row's sum of squared gradients.
	squares []float32
	// rate scales both learning rates, and falls to zero over a run.
	rate, tableRate float32
	pending, steps  int
	buffers         [2][]float32
}

// A gradient is a layer's weights and bias as one run of values, with Adam's two averages for each.
type gradient struct {
	sum, mean, square []float32
	transposed        []float32
}

func newLearner(random *rand.Rand, width, convs, tableBits int, head ...int) *learner {
	dense := func(in, out int, gain float64) nn.Dense {
		d := nn.Dense{In: in, Weights: make([]float32, in*out), Bias: make([]float32, out)}
		for i := range d.Weights {
			d.Weights[i] = float32(random.NormFloat64() * gain / math.Sqrt(float64(in)))
		}
		return d
	}
	net := &nn.Net{Project: dense(2*nn.Block, width, 0.7), Floats: make([]float32, width<<tableBits)}
	for range convs {
		net.Convs = append(net.Convs, dense(3*width, width, 0.8))
	}
	for i := 1; i < len(head); i++ {
		net.Head = append(net.Head, dense(head[i-1], head[i], 1))
	}
	l := &learner{Net: net, random: random, layers: map[*nn.Dense]*gradient{}, squares: make([]float32, 1<<tableBits), rate: 1}
	for _, layers := range [][]nn.Dense{net.Convs, net.Head} {
		for i := range layers {
			l.track(&layers[i])
		}
	}
	l.track(&net.Project)
	return l
}

func (l *learner) track(d *nn.Dense) {
	size := len(d.Weights) + len(d.Bias)
	l.layers[d] = &gradient{make([]float32, size), make([]float32, size), make([]float32, size), make([]float32, len(d.Weights))}
	l.layers[d].transpose(d)
}

func (g *gradient) transpose(d *nn.Dense) {
	for i, weight := range d.Weights {
		g.transposed[i%len(d.Bias)*d.In+i/len(d.Bias)] = weight
	}
}

var ones = []float32{1}

// back adds a layer's gradient for rows of input, and the input's own to inputError unless that is nil.
func (l *learner) back(d *nn.Dense, input, outputError, inputError []float32, rows int) {
	g, out := l.layers[d], len(d.Bias)
	nn.MulAdd(g.sum, input, outputError, d.In, rows, out, 1, d.In)
	nn.MulAdd(g.sum[len(d.Weights):], ones, outputError, 1, rows, out, 0, 0)
	if inputError != nil {
		nn.MulAdd(inputError, outputError, g.transposed, rows, out, d.In, out, 1)
	}
}

// backEncode takes the error in what Encode returned back through the pass, and changes it on the way.
func (l *learner) backEncode(p *nn.Pass, items []nn.Item, errors []float32) {
	width, rows := l.Width(), len(items)
	for i := len(l.Convs) - 1; i >= 0; i-- {
		// The three taps side by side make the convolution a plain layer.
		taps, clipped := nn.Resize(l.buffers[0], 6*rows*width), nn.Resize(l.buffers[1], rows*width)
		l.buffers = [2][]float32{taps, clipped}
		tapErrors := taps[3*rows*width:]
		clear(tapErrors)
		for j, sum := range p.Sums[i] {
			clipped[j] = math.Float32frombits(math.Float32bits(errors[j]) &^ uint32(int32(math.Float32bits(sum))>>31))
		}
		for row := range rows {
			for tap := range 3 {
				copy(taps[(3*row+tap)*width:][:width], p.Layers[i][(nn.Margin+row+(tap-1)<<i)*width:])
			}
		}
		l.back(&l.Convs[i], taps, clipped, tapErrors, rows)
		for row := range rows {
			for tap := range 3 {
				if at := row + (tap-1)<<i; 0 <= at && at < rows {
					nn.MulAdd(errors[at*width:], ones, tapErrors[(3*row+tap)*width:], 1, 1, width, 0, 0)
				}
			}
		}
	}
	l.back(&l.Project, p.Inputs, errors, nil, rows)
	for i := range items {
		l.moveRows(&items[i], errors[i*width:][:width])
	}
}

func (l *learner) moveRows(item *nn.Item, errors []float32) {
	const floor = 0.02 // keeps a word that was seen once from getting a full step
	var square float32
	for _, e := range errors {
		square += e * e
	}
	if square < 1e-9 {
		return
	}
	for _, hash := range item.Rows {
		if hash != 0 {
			at := l.Row(hash)
			total := &l.squares[at/len(errors)]
			*total += square / float32(len(errors))
			step := [1]float32{-l.rate * l.tableRate / float32(math.Sqrt(float64(*total+floor)))}
			nn.MulAdd(l.Floats[at:], step[:], errors, 1, 1, len(errors), 0, 0)
		}
	}
}

// finish ends one example, and after a batch of them moves the layers.
func (l *learner) finish() {
	const batch, rate, decay, beta1, beta2 = 32, 0.003, 0.05, 0.9, 0.995
	if l.pending++; l.pending < batch {
		return
	}
	l.pending, l.steps = 0, l.steps+1
	step := l.rate * rate * float32(math.Sqrt(1-math.Pow(beta2, float64(l.steps)))/(1-math.Pow(beta1, float64(l.steps))))
	for d, g := range l.layers {
		for i, sum := range g.sum {
			g.mean[i], g.square[i] = beta1*g.mean[i]+(1-beta1)*sum+1e-20, beta2*g.square[i]+(1-beta2)*sum*sum+1e-20 // never subnormal, which is slow
			change := step * g.mean[i] / (float32(math.Sqrt(float64(g.square[i]))) + 1e-5)
			if i < len(d.Weights) {
				d.Weights[i] -= change + l.rate*rate*decay*d.Weights[i]
			} else {
				d.Bias[i-len(d.Weights)] -= change
			}
		}
		clear(g.sum)
		g.transpose(d)
	}
}

func chance(random *rand.Rand, p float64) bool { return random.Float64() < p }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// A share is a set of examples and how many of them an epoch draws.
type share[T any] struct {
	examples []T
	draws    int
}

// run gives learn the examples of every epoch, in random order, while the learning rate falls.
func run[T any](l *learner, shares []share[T], epochs int, learn func(T)) {
	for epoch := range epochs {
		var examples []T
		for _, s := range shares {
			for drawn := 0; drawn < s.draws && len(s.examples) > 0; drawn += len(s.examples) {
				for _, i := range l.random.Perm(len(s.examples))[:min(len(s.examples), s.draws-drawn)] {
					examples = append(examples, s.examples[i])
				}
			}
		}
		for n, i := range l.random.Perm(len(examples)) {
			l.rate = min(1, 1.5*(1-(float32(epoch)+float32(n)/float32(len(examples)))/float32(epochs)))
			learn(examples[i])
		}
	}
}
