package nn

// A Dense layer maps In values to len(Bias).
type Dense struct {
	In            int
	Weights, Bias []float32
}

// Apply sets rows of out from the rows of in.
func (d *Dense) Apply(out, in []float32, rows int) {
	d.start(out, rows)
	MulAdd(out, in, d.Weights, rows, d.In, len(d.Bias), d.In, 1)
}

func (d *Dense) start(out []float32, rows int) {
	out = out[:rows*len(d.Bias)]
	for done := copy(out, d.Bias); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// A Net encodes a sequence, in floating point, for training. Each item is the projection of its vectors plus its table rows. Each convolution then
// adds what it sees in an item and its two neighbours, which are twice as far away in every next one. Head holds
// the layers that a task puts on top.
type Net struct {
	Project Dense
	Convs   []Dense
	Head    []Dense
	// Floats is the table. Its number of rows is a power of two.
	Floats []float32
}

// Width returns the size of an encoded item.
func (n *Net) Width() int { return len(n.Project.Bias) }

// Row returns where a hash's row starts in the table.
func (n *Net) Row(hash uint32) int { return int(hash) * n.Width() & (len(n.Floats) - 1) }

// Margin is how many rows of zeros surround a layer's values, for the widest convolution to read.
const Margin = 8

// A Pass holds one sequence's values. Reusing it spares allocation.
type Pass struct {
	Inputs []float32
	// Layers holds the values before each convolution and after the last, each between margins. Sums holds each
	// convolution's result before it is clipped at zero.
	Layers, Sums [][]float32
	// Nudge is added to the first layer's values.
	Nudge []float32
}

// Encode returns a row of Width values for each item.
func (n *Net) Encode(p *Pass, items []Item) []float32 {
	width, rows := n.Width(), len(items)
	for len(p.Layers) <= len(n.Convs) {
		p.Layers, p.Sums = append(p.Layers, nil), append(p.Sums, nil)
	}
	margin, size := Margin*width, rows*width
	layer := func(i int) []float32 {
		p.Layers[i] = Resize(p.Layers[i], size+2*margin)
		if i < len(n.Convs) {
			clear(p.Layers[i][margin-width<<i : margin])
			clear(p.Layers[i][margin+size:][:width<<i])
		}
		return p.Layers[i][margin:][:size]
	}
	p.Inputs = Resize(p.Inputs, rows*2*Block)
	clear(p.Inputs)
	for i := range items {
		for half, vector := range items[i].Vectors {
			if vector != "" {
				AddBytes(p.Inputs[(2*i+half)*Block:][:Block], vector, vectorUnit)
			}
		}
	}
	x := layer(0)
	n.Project.Apply(x, p.Inputs, rows)
	for i := range items {
		n.addRows(x[i*width:][:width], &items[i])
	}
	for i, nudge := range p.Nudge {
		x[i] += nudge
	}
	for i := range n.Convs {
		p.Sums[i] = Resize(p.Sums[i], size)
		n.Convs[i].start(p.Sums[i], rows)
		for tap := range 3 {
			MulAdd(p.Sums[i], p.Layers[i][margin+(tap-1)*width<<i:], n.Convs[i].Weights[tap*width*width:], rows, width, width, width, 1)
		}
		next := layer(i + 1)
		addReLU(next, x, p.Sums[i])
		x = next
	}
	return x
}

// Classify is Frozen.Classify. It leaves the head's input in pooled and its middle layer in hidden.
func (n *Net) Classify(encoded, pooled, hidden []float32) float32 {
	width := n.Width()
	copy(pooled, encoded[:width])
	clear(pooled[width:])
	poolFloats(pooled[:width], pooled[width:], encoded)
	for i := range width {
		pooled[width+i] *= float32(width) / float32(len(encoded))
	}
	n.Head[0].Apply(hidden, pooled, 1)
	logit := n.Head[1].Bias[0]
	for i, weight := range n.Head[1].Weights {
		hidden[i] = max(hidden[i], 0)
		logit += hidden[i] * weight
	}
	return logit
}

func (n *Net) addRows(out []float32, item *Item) {
	one := [1]float32{1}
	for _, hash := range item.Rows {
		if hash != 0 {
			MulAdd(out, one[:], n.Floats[n.Row(hash):], 1, 1, len(out), 1, 1)
		}
	}
}
