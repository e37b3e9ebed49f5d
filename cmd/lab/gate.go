package main

import (
	"math/rand/v2"

	"weir/internal/detect/model"
	"weir/internal/detect/nn"
)

// learnGate is logistic regression on whether a token is in a span. The token itself is often hidden, or the gate
// would open only for the names that it has seen.
func learnGate(random *rand.Rand, gate []float32, marks []model.Mark, i int, set uint8, rate float32) {
	target := float32(0)
	if set&(1<<model.Outside) == 0 {
		target = 1
	} else if set != 1<<model.Outside && chance(random, 0.9) { // unlabelled, and probably not
		return
	}
	a, b, c, d, e, f := model.GateFeatures(marks, i)
	used := []uint32{a, b, c, d, e, f}
	if chance(random, 0.4) {
		used = used[1:]
	}
	logit := float32(gateBias)
	for _, at := range used {
		logit += gate[at]
	}
	step := 0.03 * rate * (target - nn.Sigmoid(logit))
	for _, at := range used {
		gate[at] += step
	}
}

// The gate opens at a logit of gateOpens, a chance of about 8%.
const gateBias, gateOpens = -2.5, -2.45

func gateBytes(gate []float32) []byte {
	out := make([]byte, len(gate))
	for i, weight := range gate {
		out[i] = byte(int8(max(-127, min(127, 16*(weight+(gateBias-gateOpens)/6)))))
	}
	return out
}
