package model

import (
	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// GateBits is the size of the gate's table.
const GateBits = 18

// beyond stands for the marks past either end of a text.
var beyond Mark

// GateFeatures returns the gate's six places for a token: itself and its kind, then those of its neighbours.
func GateFeatures(marks []Mark, i int) (a, b, c, d, e, f uint32) {
	before, m, after := &beyond, &marks[i], &beyond
	if i > 0 {
		before = &marks[i-1]
	}
	if i+1 < len(marks) {
		after = &marks[i+1]
	}
	outline, shape := uint64(m.kind&(3<<8|uint32(detect.Capital))), uint64(m.kind&shapeBits)<<44
	return gatePlace(0, m.identity+uint64(m.place&0xFF)), gatePlace(1, m.placedKind()),
		gatePlace(2, before.identity+outline), gatePlace(3, after.identity+outline),
		gatePlace(4, before.placedKind()+shape), gatePlace(5, after.placedKind()+shape)
}

func (m *Mark) placedKind() uint64 { return uint64(m.kind) | uint64(m.place)<<32 }

func gatePlace(family, value uint64) uint32 {
	return uint32((family<<60 + value) * 0x9E3779B97F4A7C15 >> (64 - GateBits))
}

// pick returns the tokens that a gate opens for, in the memory of out. No branch depends on a weight, so the table's
// cache misses overlap.
func pick(out []int32, gate string, marks []Mark) []int32 {
	out = nn.Resize(out, len(marks))
	picked := 0
	for i := range marks {
		opens := 1
		if gate != "" {
			a, b, c, d, e, f := GateFeatures(marks, i)
			sum := int(int8(gate[a])) + int(int8(gate[b])) + int(int8(gate[c])) + int(int8(gate[d])) + int(int8(gate[e])) + int(int8(gate[f]))
			opens = oneIf(sum >= 0) & oneIf(marks[i].tokenKind() != detect.Punct)
		}
		out[picked] = int32(i)
		picked += opens
	}
	return out[:picked]
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
