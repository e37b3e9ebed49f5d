//go:build !amd64

package nn

// Other processors take the plain loops in kernels.go, and never call these.
var vectors = false

func mulAddBlock(_, _, _ *float32, _, _, _, _, _ int) {}
func addBytes([]float32, string, float32)             {}
func addReLUVector(_, _, _ []float32)                 {}
func poolBlock(_, _, _ *float32, _, _ int)            {}

func prefetch(_, _, _, _ *byte) {}
