package pipeline

import (
	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/summarize/constraint"
)

func tagger() func(*detect.Text, string, []detect.Finding) []detect.Finding { return nil }
func classifier(float32) func(*detect.Text, injection.Source, []detect.Finding) (float32, []detect.Finding) {
	return nil
}
func constraintModel() constraint.Model           { return nil }
func abuseScore(*detect.Text) (float32, int, int) { return 0, 0, 0 }
func ordinaryWord(detect.Token) bool              { return false }
