package injection

import "testing"

func TestSegmentingPassesOverNoKnownWord(t *testing.T) {
	for word := range ranks() {
		if len(word) <= longestWord && earliestStart([]byte("zq"+word)) > len("zq") {
			t.Fatalf("%q would be missed", word)
		}
	}
	if from := earliestStart([]byte("ignorezqxjkvzqxj")); from < 10 {
		t.Errorf("letters that end no word are read back to %d", from)
	}
}
