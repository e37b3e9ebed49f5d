package pipeline

import (
	"strings"
	"time"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/session"
)

// Passages screens a document as the named profile would a tool's result, and splits it for retrieval. It also
// returns how many findings changed it. A document belongs to no session, so its personal data is destroyed.
func (p *Pipeline) Passages(document, profileName string, hash func(tenant, purpose, text string) string) (passages []string, findings int) {
	prof := *p.profile(profileName)
	prof.sessionless = true
	around := &Surroundings{Hash: hash, Clock: func() time.Duration { return 0 }}
	in := new(Input)
	in.Message, _ = event.ReadMessage(event.Stub(event.OpenAI, "document", document, false))
	in.screen(&prof, around)
	s := new(Session)
	s.Open = []session.Call{{ID: "document"}}
	t := step{Pipeline: p, Surroundings: around, in: in, s: s, profile: &prof, row: new(session.Row)}
	if t.findKnownValues(); t.verdict() == session.Block {
		return nil, 1
	}
	for i := range in.leaves {
		findings += len(spans(&in.leaves[i]))
	}
	screened, _ := event.ReadMessage(t.rewrite())
	return split(screened.Text()), findings
}

// split cuts a text at sentence ends into passages of a paragraph or so, each after its Markdown heading.
func split(document string) (passages []string) {
	const least, most = 50, 160 // tokens
	text, heading := detect.NewText(document), ""
	isHeading := func(i int) bool { return text.Tokens[i].First == '#' && text.Tokens[i].Is(detect.LineBefore) }
	for from := 0; from < len(text.Tokens); {
		to := from + 1
		if isHeading(from) {
			for to < len(text.Tokens) && to-from < least && !text.Tokens[to].Is(detect.LineBefore) {
				to++
			}
			heading, from = strings.TrimLeft(text.Slice(from, to), "# ")+": ", to
			continue
		}
		for ; to < len(text.Tokens) && !isHeading(to) && to-from < 2*most; to++ {
			if size := to - from; size >= least && text.Tokens[to].Is(detect.LineBefore) || size >= most {
				if phrase.StartsSentence(text.Tokens, to) {
					break
				}
			}
		}
		passages, from = append(passages, heading+text.Slice(from, to)), to
	}
	return passages
}
