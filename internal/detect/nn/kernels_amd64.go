package nn

import "golang.org/x/sys/cpu"

var vectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func mulAddBlock(out, a, w *float32, rows, depth, width, rowStride, depthStride int)

//go:noescape
func addBytes(out []float32, bytes string, scale float32)

//go:noescape
func addReLUVector(out, base, x []float32)

//go:noescape
func poolBlock(peak, sum, x *float32, rows, width int)

//go:noescape
func multiplyVector(p *product)

//go:noescape
func widenVector(out *int16, items []Item)

//go:noescape
func prefetchVector(words []int16, table string, items []Item, width int)

//go:noescape
func addRowsVector(out *int16, words []int16, table string, items []Item, width, column int)

//go:noescape
func poolVector(out, x *int16, rows, width int, share float32)
