package pipeline

import (
	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/detect/model"
	"weir/internal/summarize/constraint"
)

// The built-in models, in the shapes that the detectors take them.

func tagger() func(*detect.Text, string, []detect.Finding) []detect.Finding {
	return model.BuiltInTagger().Find
}

func classifier(threshold float32) func(*detect.Text, injection.Source, []detect.Finding) (float32, []detect.Finding) {
	return func(text *detect.Text, source injection.Source, out []detect.Finding) (float32, []detect.Finding) {
		if len(text.Tokens) < model.ShortestInjection {
			return 0, out
		}
		like := detect.Finding{Kind: detect.KindInjection, Type: injection.TypeOverride, Rule: ruleClassifier}
		if source == injection.Tool {
			like.Type = injection.TypeIndirect
		}
		return model.Injection().Find(text, source == injection.Tool, threshold, like, out)
	}
}

// abuseScore returns a reply's score, and the span of the first passage that is more likely abusive than not.
func abuseScore(text *detect.Text) (score float32, start, end int) {
	score, found := model.Abuse().Find(text, false, 0.5, detect.Finding{}, nil)
	if len(found) == 0 {
		return score, 0, len(text.String)
	}
	return score, found[0].Start, found[0].End
}

func constraintModel() constraint.Model { return scoreConstraint }

func scoreConstraint(tokens []detect.Token) float32 { return model.Constraint().Score(tokens) }

func ordinaryWord(token detect.Token) bool { return model.Ordinary(token) }
