package pipeline

import (
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/output"
	"weir/internal/event"
)

const rulePromptLeak = output.RulePromptLeak

func (in *Input) screenOutput(texts []detect.Text) {
	for i := range in.leaves {
		if l := &in.leaves[i]; l.use == event.Prose {
			in.abuse = max(in.abuse, in.profile.screenReply(l, &texts[i]))
			in.hedged = in.hedged || in.profile.Output.HedgeNotice.English != "" && output.Hedged(&texts[i])
		} else if l.use == event.Arguments {
			in.profile.findCanaries(l, &texts[i])
		}
	}
}

// screenReply runs the guards that need no session, and returns the abuse score.
func (p *profile) screenReply(l *leaf, text *detect.Text) float32 {
	score, start, end := abuseScore(text)
	if score >= p.Output.AbuseThreshold {
		l.flag(detect.KindContent, output.TypeAbuse, ruleAbuse, score, start, end)
	}
	l.flags = output.Harm(text, l.flags)
	for _, f := range l.flags {
		score = max(score, f.Score)
	}
	p.findCanaries(l, text)
	return score
}

func (p *profile) findCanaries(l *leaf, text *detect.Text) {
	defer func() { p.markShadow(l.flags) }()
	if p.canaries.Empty() {
		return
	}
	find := func(text *detect.Text, source func(start, end int) (int, int)) {
		for i := range text.Tokens {
			if to, found := p.canaries.Longest(text.Tokens, i); found != nil {
				start, end := source(int(text.Tokens[i].Start), int(text.Tokens[to-1].End))
				l.flag(detect.KindContent, output.TypePromptLeak, ruleCanary, 1, start, end)
			}
		}
	}
	find(text, func(start, end int) (int, int) { return start, end })
	for view := range detect.Views(text.String) {
		find(detect.NewText(view.Text), view.Source)
	}
}

// guardOutput runs the guards that compare an answer with its session.
func (t *step) guardOutput() {
	if t.in.Message.Role != event.Assistant || !t.profile.has[stageOutput] {
		return
	}
	links := linkGuard{s: t.s, profile: t.profile}
	for i := range t.in.leaves {
		if l := &t.in.leaves[i]; l.use == event.Prose {
			t.s.findLeak(t.profile, l, func() *detect.Text { return &t.in.texts[i] })
			links.find(l)
		}
	}
	t.watch.lap(TimeOutput)
}

func (s *Session) findLeak(p *profile, l *leaf, tokens func() *detect.Text) {
	instructions := make([]string, 0, 4)
	for _, turn := range s.Window.Turns {
		if turn.Role == event.System {
			instructions = append(instructions, turn.JSON)
		}
	}
	if len(instructions) == 0 {
		return
	}
	if !slices.Equal(instructions, s.promptSource) {
		texts := make([]string, len(instructions))
		for i, json := range instructions {
			m, _ := event.ReadMessage(json) // it was read before it was stored
			texts[i] = m.Text()
		}
		s.prompt, s.promptSource = output.NewPrompt(texts...), slices.Clone(instructions)
	}
	if f, leaked := s.prompt.Leak(tokens()); leaked {
		f.Shadow = p.shadowed(f.Rule)
		l.flags = append(l.flags, f)
	}
}
