package nn

import "math"

// A Frozen is a trained Net in 16-bit integers. That doubles the multiplications in an instruction, and gives the
// same bits on every processor. It is safe for concurrent use.
type Frozen struct {
	project     layer
	convs, head []layer
	table       string
	// unit is the size of a value of 1. Values saturate at about ±64, about twice what any built-in net reaches.
	unit float32

	kept *kept
}

const (
	// byteShift makes a value of a byte, in the table or in a vector.
	byteShift = 3
	// weightShift is the number of a weight's bits after the point.
	weightShift = 13
)

// Logits is how many columns of a head's last layer are served. The rest only pad it to a block for training.
const Logits = 8

// A layer is a Dense whose width is padded to whole blocks.
type layer struct {
	depth, width int
	// weights is ordered as the kernels read it: by block, pair of inputs, column, and then input.
	weights []int16
	bias    []int32 // with the half that makes a shift round
	narrow  bool    // it has at most Logits columns
}

// Float returns the number that a value stands for.
func (f *Frozen) Float(value int16) float32 { return float32(value) * f.unit }

func (f *Frozen) projectItems(w *Work, out []int16, items []Item) {
	w.inputs = Resize(w.inputs, len(items)*2*Block)
	widen(w.inputs, items)
	f.project.apply(out, w.inputs, math.MinInt16)
}

// Work is the memory of a Frozen's calls. Reusing it spares allocation.
type Work struct{ inputs, spare, encoded, head []int16 }

// embed sets out to the first layer's values.
func (f *Frozen) embed(w *Work, out []int16, items []Item) {
	width := f.project.width
	if f.kept == nil {
		prefetchRows(nil, f.table, items, width)
		f.projectItems(w, out, items)
		addRows(out, nil, f.table, items, width)
		return
	}
	prefetchRows(f.kept.projections, f.table, items, width)
	for i := range items {
		if page := items[i].Word / pageRows; !f.kept.ready[page].Load() {
			f.projectPage(w, int(page))
		}
	}
	addRows(out, f.kept.projections, f.table, items, width)
}

// Encode returns a row of values for each item, in the memory of out. There must be an item.
func (f *Frozen) Encode(w *Work, out []int16, items []Item) []int16 {
	width := f.project.width
	size := len(items) * width
	out = Resize(out, size)
	// Two buffers take turns, so that the last layer lands in out.
	w.spare = Resize(w.spare, size)
	from, to := out, w.spare
	if len(f.convs)%2 == 1 {
		from, to = to, from
	}
	f.embed(w, from, items)
	for i := range f.convs {
		f.convs[i].convolve(to, from, width<<i)
		from, to = to, from
	}
	return out
}

// Tag returns a row of Block values for each item, which starts with the Logits of a head of one layer. The rows last
// until w is used again.
func (f *Frozen) Tag(w *Work, items []Item) []int16 {
	w.encoded = f.Encode(w, w.encoded, items)
	w.head = Resize(w.head, len(items)*Block)
	f.head[0].apply(w.head, w.encoded, math.MinInt16)
	return w.head
}

// MostPooled is the most rows that Classify takes.
const MostPooled = 1 << 15

// Classify returns the logit that a head of two layers gives to the maximum and the mean of encoded rows.
func (f *Frozen) Classify(w *Work, encoded []int16) float32 {
	first, last := &f.head[0], &f.head[1]
	w.head = Resize(w.head, first.depth+first.width+last.width)
	pooled, hidden, logits := w.head[:first.depth], w.head[first.depth:][:first.width], w.head[first.depth+first.width:]
	pool(pooled, encoded)
	first.apply(hidden, pooled, 0)
	last.apply(logits, hidden, math.MinInt16)
	return f.Float(logits[0])
}
