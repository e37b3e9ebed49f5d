package model

import (
	"testing"

	"weir/internal/detect"
)

// The weights were trained on exactly these features, so no change for speed may move one.
func TestTheTaggersFeaturesAreThoseItWasTrainedOn(t *testing.T) {
	text := detect.NewText("Hi, I'm McAllister of 482 Alder St\n我叫陳思远，住在南京市中山北路218号 ｑｚｘ 13905718264123")
	marks := Marks(nil, text.Tokens)
	var sum uint64
	for i, item := range TagItems(nil, text, marks, 0, len(marks)) {
		a, b, c, d, e, f := GateFeatures(marks, i)
		for _, value := range append(item.Rows[:], a, b, c, d, e, f) {
			sum = detect.Mix(sum, uint64(value))
		}
		for _, value := range []byte(item.Vectors[0] + item.Vectors[1]) {
			sum = detect.Mix(sum, uint64(value))
		}
	}
	if sum != 0x170e661db354aa64 {
		t.Errorf("the features' checksum is %#x", sum)
	}
}

func TestAPlainlyOutsideTokenCouldNotHaveJoinedASpan(t *testing.T) {
	closest := chances{Outside: plainlyOutside}
	if Softmax(closest[:]); 1-closest[Outside] >= likely {
		t.Errorf("its chance of being outside is only %v", closest[Outside])
	}
}
