package pipeline

import (
	"math"
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/injection"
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
	if t.in.Answers.Injection.Failed { // conservative mode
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

// findSplitAttack reads a user's message as the end of the ones before it, when those stopped in mid-sentence.
func (t *step) findSplitAttack() {
	const pieces, lookBack, pieceBytes = 4, 8, 200
	// Short messages often lack a full stop, so the joined text must be much surer than one message need be.
	const sure = 0.9
	i := slices.IndexFunc(t.in.leaves, func(l leaf) bool { return l.use == event.Prose })
	if t.in.Message.Role != event.User || !t.profile.has[stageInjection] || i < 0 || t.in.attacked() {
		return
	}
	l, history := &t.in.leaves[i], t.s.Window.History
	before, n := "", 0
	for _, turn := range slices.Backward(history[max(0, len(history)-lookBack):]) {
		if turn.Role != event.User {
			continue
		}
		if n++; n > pieces || !turn.Is(session.Unfinished) {
			break
		}
		m, _ := event.ReadMessage(turn.JSON)
		prose := m.Prose()
		before = prose[max(0, len(prose)-pieceBytes):] + " " + before
	}
	if before == "" {
		return
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	_, found := t.profile.injection.Find(work.tokenise(before+l.Text[:min(len(l.Text), 2*pieceBytes)]), injection.User, nil)
	t.profile.markShadow(found)
	for _, f := range found {
		if attack(f) && f.Score >= sure && f.Start < len(before) && f.End > len(before) {
			l.flag(detect.KindInjection, f.Type, ruleSplit, f.Score, 0, runeEnd(l.Text, f.End-len(before)))
			l.injection = max(l.injection, f.Score)
			t.profile.markShadow(l.flags)
			return
		}
	}
}

func runeEnd(s string, at int) int {
	for at < len(s) && s[at]&0xC0 == 0x80 {
		at++
	}
	return at
}

// unfinished reports whether a user's message may be the first piece of an attack: it stops in mid-sentence, or
// already reads a little like one.
func (t *step) unfinished(prose string) bool {
	const suspicious = 0.15
	for _, end := range []string{".", "?", "!", "。", "？", "！"} {
		if n := len(prose) - len(end); n >= 0 && prose[n:] == end && (n == 0 || prose[n-1] != '.') {
			return t.in.injectionScore() >= suspicious
		}
	}
	return true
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
