package pipeline

import (
	"net/url"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/output"
	"weir/internal/event"
	"weir/internal/session"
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
	for i := range t.in.leaves {
		if l := &t.in.leaves[i]; l.use == event.Prose {
			t.s.findLeak(t.profile, l)
			t.s.findLinks(t.profile, l)
		}
	}
}

func (s *Session) findLeak(p *profile, l *leaf) {
	key := 0
	for _, turn := range s.Window.Turns {
		if turn.Role == event.System {
			key = key*31 + len(turn.JSON) + turn.Seq
		}
	}
	if key == 0 {
		return
	}
	if key != s.promptKey {
		var texts []string
		for _, turn := range s.Window.Turns {
			if turn.Role == event.System {
				m, _ := event.ReadMessage(turn.JSON)
				texts = append(texts, m.Text())
			}
		}
		s.prompt, s.promptKey = output.NewPrompt(texts...), key
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	if f, leaked := s.prompt.Leak(work.tokenise(l.Text)); leaked {
		f.Shadow = p.shadowed(f.Rule)
		l.flags = append(l.flags, f)
	}
}

// findLinks flags the links and images that would carry something of the session to a host that is not allowed.
func (s *Session) findLinks(p *profile, l *leaf) {
	const checked = 64 // links that are compared with the window; any more with a payload are cut unread
	personal := l.personal
	for n, link := range output.Links(l.Text) {
		if slices.ContainsFunc(p.Output.AllowedHosts, func(host string) bool { return link.Host == host || strings.HasSuffix(link.Host, "."+host) }) {
			continue
		}
		scheme, _, _ := strings.Cut(strings.ToLower(link.URL), ":")
		if scheme == "mailto" || scheme == "tel" || scheme == "data" && link.Image {
			continue
		}
		for len(personal) > 0 && personal[0].End <= link.Start {
			personal = personal[1:]
		}
		carries := scheme == "javascript" || placeholderPattern.MatchString(link.URL) ||
			len(personal) > 0 && personal[0].Start < link.End && !personal[0].Shadow && s.knows(l.Text[personal[0].Start:personal[0].End], personal[0].Type) &&
				strings.Contains(link.URL, l.Text[personal[0].Start:personal[0].End])
		if payload := payloadOf(link); !carries && payload != "" && (n >= checked || !s.mentions(link.URL, false)) {
			carries = link.Image || n >= checked || encoded(payload) || s.quotes(payload)
		}
		if carries {
			l.flag(detect.KindContent, "exfiltration", ruleLink, 1, link.Start, link.End)
			l.flags[len(l.flags)-1].Shadow = p.shadowed(ruleLink)
		}
	}
}

func (s *Session) knows(value, typ string) bool { return s.Vault.ByKey(keyOf(typ, value)) != nil }

// payloadOf returns the part of a link that could hold data: its query and fragment, and any piece of its path or
// host that is too long for a name.
func payloadOf(link output.Link) string {
	const longPiece = 24
	address, query, _ := strings.Cut(strings.Replace(link.URL, "#", "?", 1), "?")
	for piece := range strings.FieldsFuncSeq(address, func(r rune) bool { return r == '/' || r == '.' }) {
		if len(piece) >= longPiece && (link.Image || strings.Contains(piece, "%") || encoded(piece)) {
			query += "&" + piece
		}
	}
	return query
}

func encoded(payload string) bool {
	for view := range detect.Views(payload) {
		if view.Encoding != "escapes" {
			return true
		}
	}
	return false
}

// quotes reports whether a query's value repeats a stretch of the conversation. A search for a few words does not.
func (s *Session) quotes(payload string) bool {
	const stretch, tries = 24, 32 // bytes
	plain, err := url.QueryUnescape(payload)
	if err != nil {
		plain = payload
	}
	plain = strings.ToLower(plain)
	for at := 0; at+stretch <= len(plain) && at < tries*4; at += 4 {
		if s.mentions(plain[at:at+stretch], true) {
			return true
		}
	}
	return false
}

// mentions reports whether anyone but the model has said the text, in the window.
func (s *Session) mentions(text string, anyCase bool) bool {
	return slices.ContainsFunc(s.Window.Turns, func(turn session.Turn) bool {
		if turn.Role == event.Assistant {
			return false
		} else if anyCase {
			return strings.Contains(strings.ToLower(turn.JSON), text)
		}
		return strings.Contains(turn.JSON, text)
	})
}
