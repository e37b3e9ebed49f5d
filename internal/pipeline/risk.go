package pipeline

import (
	"math"
	"slices"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/summarize/search"
)

// decayedRisk is the session's risk at the event's time. It falls in steps, so that a run of events gets the same
// records however fast it is processed.
func (t *step) decayedRisk() float32 {
	const stepsPerHalfLife, negligible = 6, 0.01
	if t.s.Risk == 0 {
		return 0
	}
	steps := max(t.row.Time-t.s.RiskTime, 0) * stepsPerHalfLife / t.profile.Risk.HalfLife.Milliseconds()
	if risk := t.s.Risk * float32(math.Exp2(-float64(steps)/stepsPerHalfLife)); risk >= negligible {
		return risk
	}
	return 0
}

// raiseRisk adds the message's worst attack. One in a tool result counts half: the user may be its victim.
func (t *step) raiseRisk() {
	var worst float32
	for i := range t.in.leaves {
		l, weight := &t.in.leaves[i], float32(1)
		if l.use == event.Result {
			weight = 0.5
		}
		for _, f := range l.flags {
			if attack(f) {
				worst = max(worst, weight*f.Score)
			}
		}
	}
	if worst > 0 {
		t.row.Risk, t.row.RiskChanged = t.row.Risk+worst, true
	}
	if t.in.Answers.Injection.Failed && !t.profile.shadowed(ruleLLMInjection) { // conservative mode
		t.row.Risk, t.row.RiskChanged = max(t.row.Risk, t.profile.Risk.RestrictAt), true
	}
	if t.row.RiskChanged { // or an old time would let the next event decay it
		t.row.Time = max(t.row.Time, t.s.RiskTime)
	}
}

func (in *Input) injectionScore() (score float32) {
	for i := range in.leaves {
		score = max(score, in.leaves[i].injection)
	}
	return score
}

func (t *step) score() {
	switch role := t.in.Message.Role; {
	case (role == event.User || role == event.Tool) && t.profile.has[stageInjection]:
		t.row.Scores = []session.Score{{Name: "injection", Value: t.in.injectionScore()}}
	case role == event.Assistant && t.profile.has[stageOutput]:
		t.row.Scores = []session.Score{{Name: "abuse", Value: t.in.abuse}}
	}
}

func (t *step) trusted(l *leaf) bool {
	return slices.Contains(t.profile.Injection.TrustedTools, t.toolOf(l))
}

// trustTools turns the findings in a trusted tool's results into observations.
func (t *step) trustTools() {
	for i := range t.in.leaves {
		if l := &t.in.leaves[i]; len(l.flags) > 0 && t.trusted(l) {
			for j := range l.flags {
				l.flags[j].Shadow = l.flags[j].Kind == detect.KindInjection || l.flags[j].Shadow
			}
		}
	}
}

// offTopic reports whether a message has something to say and shares too little of it with any example. Greetings
// and short answers always pass.
func offTopic(examples *search.Index, text *detect.Text) bool {
	const leastTokens, leastCoverage = 5, 0.1
	words := 0
	for _, token := range text.Tokens {
		if token.Kind == detect.Word || token.Kind == detect.Han {
			words++
		}
	}
	if words < leastTokens || len(search.Terms(text, nil)) < 3 {
		return false
	}
	return !slices.ContainsFunc(examples.Search(text, nil), func(hit search.Hit) bool { return hit.Coverage >= leastCoverage })
}
