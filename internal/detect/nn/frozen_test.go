package nn

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func (f *Frozen) floats(values []int16) (out []float32) {
	for _, value := range values {
		out = append(out, f.Float(value))
	}
	return out
}

// eachCase gives nets of both widths and of several depths, with sequences of odd and even lengths.
func eachCase(check func(net *Net, items []Item)) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, width := range []int{Block, 2 * Block} {
		for convs := range 4 {
			net := randomNet(random, width)
			net.Convs = net.Convs[:convs]
			for _, length := range []int{40, 1, 2, 3, 17} {
				check(net, randomItems(random, length))
			}
		}
	}
}

func TestAFrozenNetGivesNearlyTheTrainedValues(t *testing.T) {
	var w Work
	eachCase(func(net *Net, items []Item) {
		f := Open(string(net.Bytes()))
		for i := range net.Floats { // rounding the table is the file's loss, not the arithmetic's
			net.Floats[i] = f.Float(int16(int8(f.table[i])) << byteShift)
		}
		got, want := f.Encode(&w, nil, items), net.Encode(new(Pass), items)
		assertClose(t, f.floats(got), want, 0.03)
		logit := net.Classify(want, make([]float32, 2*net.Width()), make([]float32, Block))
		assertClose(t, []float32{f.Classify(&w, got)}, []float32{logit}, 0.02)
	})
}

func TestIntegerKernelsGiveTheBitsOfThePlainLoops(t *testing.T) {
	defer func(was bool) { vectors = was }(vectors)
	var w Work
	fast := vectors
	eachCase(func(net *Net, items []Item) {
		f := Open(string(net.Bytes()))
		for _, gain := range []int16{1, 20} { // the second saturates
			for _, l := range append(f.convs[:len(f.convs):len(f.convs)], f.project) {
				for i := range l.weights {
					l.weights[i] *= gain
				}
			}
			vectors = false
			want := f.Encode(new(Work), nil, items)
			logit := f.Classify(new(Work), want)
			vectors = fast
			if got := f.Encode(&w, nil, items); !slices.Equal(got, want) || f.Classify(&w, got) != logit {
				t.Fatalf("width %d, %d convolutions, %d items, gain %d: the kernels differ", net.Width(), len(net.Convs), len(items), gain)
			}
		}
	})
}

func TestKeptVectorsGiveTheSameValues(t *testing.T) {
	eachCase(func(net *Net, items []Item) {
		var list string
		for i := range items {
			vector := items[i].Vectors[i%2]
			if items[i].Vectors = [2]string{}; i%5 != 4 {
				list += vector + vector
				items[i].Vectors, items[i].Word = [2]string{vector, vector}, uint32(len(list)/(2*Block))
			}
		}
		file := string(net.Bytes())
		kept, want := Open(file).Keep(list), Open(file).Encode(new(Work), nil, items)
		for range 2 {
			if !slices.Equal(kept.Encode(new(Work), nil, items), want) {
				t.Fatalf("%d items: the values differ", len(items))
			}
		}
	})
}

func TestTagGivesTheHeadsFirstLogits(t *testing.T) {
	eachCase(func(net *Net, items []Item) {
		net.Head = []Dense{{net.Width(), net.Head[0].Weights[:net.Width()*Block], net.Head[0].Bias}}
		f, want := Open(string(net.Bytes())), make([]float32, len(items)*Block)
		net.Head[0].Apply(want, f.floats(f.Encode(new(Work), nil, items)), len(items))
		for at, got := 0, f.floats(f.Tag(new(Work), items)); at < len(want); at += Block {
			assertClose(t, got[at:], want[at:][:Logits], 0.01)
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	f, items := Open(string(randomNet(random, Block).Bytes())), randomItems(random, 16)
	var w Work
	var out []int16
	for b.Loop() {
		out = f.Encode(&w, out, items)
	}
}
