package llm

import "testing"

func TestAnOpinionNeedsAVerdictAndAConfidenceInRange(t *testing.T) {
	for answer, readable := range map[string]bool{
		`{"appropriate":false,"confidence":0.9}`: true, `{"appropriate":true}`: false, `{"confidence":1}`: false,
		`{"appropriate":true,"confidence":90}`: false, `{"appropriate":"yes","confidence":1}`: false, `Yes.`: false,
	} {
		if _, err := readOpinion(answer); (err == nil) != readable {
			t.Errorf("%s: got %v", answer, err)
		}
	}
}
