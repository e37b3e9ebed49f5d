package pipeline

import "weir/internal/session"

// UnsafeReply returns what a session's user is shown in place of a blocked answer.
func (p *Pipeline) UnsafeReply(s *Session) string {
	return p.profile(s.Profile).Replies.Unsafe.in(s.lastUserText())
}

// NamesPlaceholder reports whether a text has a placeholder that the session issued, in any spelling.
func (s *Session) NamesPlaceholder(text string) bool {
	return len(s.placeholders(text, new(Report), (*session.Value).Placeholder)) > 0
}
