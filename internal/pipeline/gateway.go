package pipeline

import (
	"maps"

	"weir/internal/session"
)

// WithoutContexts returns the policy for a gateway, whose client keeps the history. Compressing it on every call would
// cost time and an LLM's summaries, for a context that no model sees.
func (p *Pipeline) WithoutContexts() *Pipeline {
	bare := *p
	bare.profiles = make(map[string]*profile, len(p.profiles))
	for name, whole := range p.profiles {
		prof := *whole
		prof.has = maps.Clone(whole.has)
		prof.has[stageContext], bare.profiles[name] = false, &prof
	}
	if p.Candidate != nil {
		bare.Candidate = p.Candidate.WithoutContexts()
	}
	return &bare
}

// UnsafeReply returns what a session's user is shown in place of a blocked answer.
func (p *Pipeline) UnsafeReply(s *Session) string {
	return p.profile(s.Profile).Replies.Unsafe.in(s.lastUserText())
}

// NamesPlaceholder reports whether a text has a placeholder that the session issued, in any spelling.
func (s *Session) NamesPlaceholder(text string) bool {
	return len(s.placeholders(text, new(Report), (*session.Value).Placeholder)) > 0
}
