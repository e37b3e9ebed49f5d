//go:build !amd64

package nn

// Other processors take the plain loops, and never call these.
var vectors = false

func mulAddBlock(_, _, _ *float32, _, _, _, _, _ int) {}
func addBytes([]float32, string, float32)             {}
func addReLUVector(_, _, _ []float32)                 {}
func poolBlock(_, _, _ *float32, _, _ int)            {}

func multiplyVector(*product)                                 {}
func widenVector(*int16, []Item)                              {}
func prefetchVector([]int16, string, []Item, int)             {}
func addRowsVector(*int16, []int16, string, []Item, int, int) {}
func poolVector(_, _ *int16, _, _ int, _ float32)             {}
