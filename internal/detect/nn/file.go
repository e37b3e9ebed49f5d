package nn

import (
	"encoding/binary"
	"math"
	"slices"
)

// Bytes returns the net's file: its layers as they are, and its table in a byte a value.
func (n *Net) Bytes() []byte {
	var largest float32
	for _, value := range n.Floats {
		largest = max(largest, value, -value)
	}
	scale := min(largest, 2) / 127 // a rare outlier is clipped rather than cost all the others their precision
	out, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(len(n.Convs)), uint32(len(n.Head)), math.Float32bits(scale)})
	for _, d := range slices.Concat([]Dense{n.Project}, n.Convs, n.Head) {
		out, _ = binary.Append(out, binary.LittleEndian, []uint32{uint32(d.In), uint32(len(d.Bias))})
		out, _ = binary.Append(out, binary.LittleEndian, slices.Concat(d.Weights, d.Bias))
	}
	for _, value := range n.Floats {
		out = append(out, byte(int8(max(-127, min(127, math.Round(float64(value/scale)))))))
	}
	return out
}

// Open reads what Net.Bytes wrote. The table is used where it lies, so start-up does not touch it.
func Open(file string) *Frozen {
	word := func() uint32 {
		value := binary.LittleEndian.Uint32([]byte(file[:4]))
		file = file[4:]
		return value
	}
	dense := func() Dense {
		in, out := int(word()), int(word())
		values := make([]float32, (in+1)*out)
		for i := range values {
			values[i] = math.Float32frombits(word())
		}
		return Dense{in, values[:in*out], values[in*out:]}
	}
	convs, head := word(), word()
	f := &Frozen{unit: math.Float32frombits(word()) / (1 << byteShift)}
	f.project = freeze(dense(), vectorUnit/(1<<byteShift), f.unit)
	for range convs {
		f.convs = append(f.convs, freeze(dense(), f.unit, f.unit))
	}
	for i := range head {
		d := dense()
		if i == head-1 {
			d = d.firstColumns(Logits)
		}
		f.head = append(f.head, freeze(d, f.unit, f.unit))
	}
	f.table = file
	return f
}

func (d *Dense) firstColumns(most int) Dense {
	narrow := Dense{In: d.In, Bias: d.Bias[:min(most, len(d.Bias))]}
	for row := range slices.Chunk(d.Weights, len(d.Bias)) {
		narrow.Weights = append(narrow.Weights, row[:len(narrow.Bias)]...)
	}
	return narrow
}

// freeze rounds a layer whose inputs and results are counted in the given units.
func freeze(d Dense, inUnit, outUnit float32) layer {
	round := func(value, gain float32, limit float64) float64 {
		return max(-limit, min(limit, math.RoundToEven(float64(value)*float64(gain))))
	}
	width := (len(d.Bias) + Block - 1) / Block * Block
	l := layer{d.In, width, make([]int16, d.In*width), make([]int32, width), len(d.Bias) <= Logits}
	for column, bias := range d.Bias {
		l.bias[column] = int32(round(bias, 1<<weightShift/outUnit, 1<<30)) + 1<<(weightShift-1)
		weights := l.weights[column/Block*Block*d.In+column%Block*2:]
		for in := range d.In {
			weights[in/2*2*Block+in%2] = int16(round(d.Weights[in*len(d.Bias)+column], inUnit/outUnit*(1<<weightShift), math.MaxInt16))
		}
	}
	return l
}
