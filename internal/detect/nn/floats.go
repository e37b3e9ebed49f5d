package nn

// The floating-point kernels. Each has a vector form in floats_amd64.s.

// MulAdd adds a × w to out. out has rows × width values and w has depth × width. The value of a at row r and depth
// k is a[r*rowStride+k*depthStride], so a may be a sliding window or a transpose.
func MulAdd(out, a, w []float32, rows, depth, width, rowStride, depthStride int) {
	if rows == 0 || depth == 0 {
		return
	}
	_, _, _ = out[rows*width-1], a[(rows-1)*rowStride+(depth-1)*depthStride], w[depth*width-1]
	if !vectors {
		mulAddPlain(out, a, w, rows, depth, width, rowStride, depthStride)
		return
	}
	for column := 0; column < width; column += Block {
		mulAddBlock(&out[column], &a[0], &w[column], rows, depth, width, rowStride, depthStride)
	}
}

func mulAddPlain(out, a, w []float32, rows, depth, width, rowStride, depthStride int) {
	for r := range rows {
		row := out[r*width:][:width]
		for k := range depth {
			factor := a[r*rowStride+k*depthStride]
			for i, weight := range w[k*width:][:width] {
				row[i] += factor * weight
			}
		}
	}
}

// AddBytes adds signed bytes, times a scale, to out.
func AddBytes(out []float32, bytes string, scale float32) {
	if _ = bytes[len(out)-1]; vectors {
		addBytes(out, bytes, scale)
		return
	}
	for i := range out {
		out[i] += scale * float32(int8(bytes[i]))
	}
}

// addReLU sets out to base plus the positive part of x.
func addReLU(out, base, x []float32) {
	if _, _ = base[len(out)-1], x[len(out)-1]; vectors {
		addReLUVector(out, base, x)
		return
	}
	for i := range out {
		out[i] = base[i] + max(x[i], 0)
	}
}

// poolFloats folds each row of x into peak, by maximum, and into sum.
func poolFloats(peak, sum, x []float32) {
	width := len(peak)
	if _, _ = sum[width-1], x[width-1]; vectors {
		for column := 0; column < width; column += Block {
			poolBlock(&peak[column], &sum[column], &x[column], len(x)/width, width)
		}
		return
	}
	for i, value := range x {
		peak[i%width], sum[i%width] = max(peak[i%width], value), sum[i%width]+value
	}
}
