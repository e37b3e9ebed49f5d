package nn

import "math"

// The kernels of a Frozen. Each has a vector form in integers_amd64.s that gives the same bits.

// A product is one block of a layer's columns, applied to some rows:
// out = base + max(floor, (bias + in × weights) >> weightShift), saturating.
type product struct {
	out, base, in, weights []int16
	bias                   []int32
	rows                   int
	// A row's input is taps runs of depth values.
	taps, depth int
	// The strides count values.
	outStride, baseStride, inStride, tapStride int
	floor                                      int16
	narrow                                     bool // it has one tap, and only the first Logits columns have weights
}

var zeros [Block]int16

// apply sets the rows of out from those of in. No result is below floor.
func (l *layer) apply(out, in []int16, floor int16) {
	var p product
	p.in, p.base, p.floor, p.rows = in, zeros[:], floor, len(out)/l.width
	p.taps, p.depth, p.outStride, p.inStride, p.narrow = 1, l.depth, l.width, l.depth, l.narrow
	_ = in[p.rows*l.depth-1]
	for column := 0; column < l.width; column += Block {
		p.out, p.weights, p.bias = out[column:], l.weights[column*l.depth:], l.bias[column:]
		p.multiply()
	}
}

// convolve sets out to the rows of in plus what the layer sees in each and in those a step before and after it.
func (l *layer) convolve(out, in []int16, step int) {
	var p product
	p.depth, p.outStride, p.baseStride, p.inStride, p.tapStride = l.width, l.width, l.width, l.width, step
	_ = in[len(out)-1]
	// Rows near an end leave out the tap that lies past it.
	var to int
	for from := 0; from < len(out); from = to {
		firstTap, endTap := 0, 2
		if to = len(out); from < len(out)-step {
			endTap, to = 3, len(out)-step
		}
		if from < step {
			firstTap, to = 1, min(to, step)
		}
		p.in, p.rows, p.taps = in[from+(firstTap-1)*step:], (to-from)/l.width, endTap-firstTap
		for column := 0; column < l.width; column += Block {
			p.out, p.base, p.bias = out[from+column:], in[from+column:], l.bias[column:]
			p.weights = l.weights[column*l.depth+firstTap*l.width*Block:]
			p.multiply()
		}
	}
}

func saturate(value int32) int16 { return int16(max(math.MinInt16, min(math.MaxInt16, value))) }

func (p *product) multiply() {
	if vectors {
		multiplyVector(p)
		return
	}
	for row := range p.rows {
		sums, weights := [Block]int32(p.bias), p.weights
		for tap := range p.taps {
			in := p.in[row*p.inStride+tap*p.tapStride:][:p.depth]
			for ; len(in) >= 2; in, weights = in[2:], weights[2*Block:] {
				a, b, pairs := int32(in[0]), int32(in[1]), (*[2 * Block]int16)(weights)
				for i := range sums {
					sums[i] += a*int32(pairs[2*i]) + b*int32(pairs[2*i+1])
				}
			}
		}
		for i, sum := range sums {
			p.out[row*p.outStride+i] = saturate(int32(p.base[row*p.baseStride+i]) + int32(max(p.floor, saturate(sum>>weightShift))))
		}
	}
}

// widen sets out to the items' vectors.
func widen(out []int16, items []Item) {
	if _ = out[len(items)*2*Block-1]; vectors {
		widenVector(&out[0], items)
		return
	}
	clear(out)
	for i := range items {
		for half, vector := range items[i].Vectors {
			for j := range min(len(vector), Block) {
				out[(2*i+half)*Block+j] = int16(int8(vector[j])) << byteShift
			}
		}
	}
}

// prefetchRows asks for the items' rarest rows ahead of their use, so that their cache misses overlap.
func prefetchRows(words []int16, table string, items []Item, width int) {
	if vectors {
		prefetchVector(words, table, items, width)
	}
}

// addRows adds each item's rows of the table to its row of out; or, given words, sets it to those and its word's row.
func addRows(out, words []int16, table string, items []Item, width int) {
	if _ = out[len(items)*width-1]; vectors {
		for column := 0; column < width; column += Block {
			addRowsVector(&out[column], words, table, items, width, column)
		}
		return
	}
	for i := range items {
		if words != nil {
			copy(out[i*width:][:width], words[int(items[i].Word)*width:])
		}
		for column := range width {
			var sum int32
			for _, hash := range items[i].Rows {
				if hash != 0 {
					sum += int32(int8(table[int(hash)*width&(len(table)-1)+column]))
				}
			}
			out[i*width+column] = saturate(int32(out[i*width+column]) + sum<<byteShift)
		}
	}
}

// pool sets the first half of out to the maximum of each column of x, and the second to its mean.
func pool(out, x []int16) {
	width := len(out) / 2
	rows := len(x) / width
	share := 1 / float32(rows)
	if _ = x[width-1]; vectors {
		for column := 0; column < width; column += Block {
			poolVector(&out[column], &x[column], rows, width, share)
		}
		return
	}
	for column := range width {
		peak, sum := x[column], int32(0)
		for at := column; at < len(x); at += width {
			peak, sum = max(peak, x[at]), sum+int32(x[at])
		}
		out[column], out[width+column] = peak, saturate(int32(math.RoundToEven(float64(float32(sum)*share))))
	}
}
