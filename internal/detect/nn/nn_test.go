package nn

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomNet(random *rand.Rand, width int) *Net {
	values := func(n int, size float64) []float32 {
		out := make([]float32, n)
		for i := range out {
			out[i] = float32(random.NormFloat64() * size)
		}
		return out
	}
	dense := func(in, out int) Dense { return Dense{in, values(in*out, 0.1), values(out, 0.1)} }
	return &Net{
		Project: dense(2*Block, width), Floats: values(64*width, 0.6),
		Convs: []Dense{dense(3*width, width), dense(3*width, width), dense(3*width, width)},
		Head:  []Dense{dense(2*width, Block), dense(Block, 1)},
	}
}

func randomItems(random *rand.Rand, n int) []Item {
	items := make([]Item, n)
	for i := range items {
		vector := make([]byte, Block)
		for j := range vector {
			vector[j] = byte(random.IntN(256))
		}
		items[i].Vectors[i%2], items[i].Rows = string(vector), [Features]uint32{random.Uint32(), 0, random.Uint32()}
		items[i].Rows[i%Features] = random.Uint32()
	}
	return items
}

func pooled(n *Net, p *Pass, items []Item) []float32 {
	encoded, out := n.Encode(p, items), make([]float32, 2*n.Width())
	poolFloats(out[:n.Width()], out[n.Width():], encoded)
	return append(out, encoded...)
}

func assertClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if math.Abs(float64(got[i]-want[i])) > tolerance {
			t.Fatalf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func TestVectorKernelsAgreeWithThePlainLoops(t *testing.T) {
	defer func(was bool) { vectors = was }(vectors)
	random, fast := rand.New(rand.NewPCG(1, 2)), vectors
	var reused Pass
	for _, width := range []int{Block, 2 * Block} {
		net := randomNet(random, width)
		for _, length := range []int{40, 1, 2, 3, 17} {
			items := randomItems(random, length)
			vectors = false
			want := pooled(net, new(Pass), items)
			vectors = fast
			assertClose(t, pooled(net, &reused, items), want, 1e-3)
		}
	}
}

func TestASavedNetGivesNearlyTheSameValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	net, items := randomNet(random, Block), randomItems(random, 9)
	f := Open(string(net.Bytes()))
	assertClose(t, f.floats(f.Encode(new(Work), nil, items)), net.Encode(new(Pass), items), 0.16)
}
