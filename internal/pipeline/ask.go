package pipeline

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/policy"
	"weir/internal/session"
	"weir/internal/summarize"
)

// A Question is what a step needs an LLM to say. Its texts are masked. Any part may be empty.
type Question struct {
	// Injection is a text with an uncertain score, and FromTool its source.
	Injection string
	FromTool  bool
	// PII is a text that may hold more personal data.
	PII string
	// Flows describe tool calls in the abstract.
	Flows []string
}

// Answers are what an LLM said. They are checked here, never believed.
type Answers struct {
	Given     bool
	Injection struct{ Attack, Failed bool }
	PII       struct {
		Values []Personal
		Failed bool
	}
	// Flows has an opinion for each flow that was asked about. One that failed is the zero Opinion.
	Flows map[string]policy.Opinion
	// Summary is the latest that an LLM wrote for the session, of the history up to its Seq.
	Summary *session.Line
}

// Personal is a value that an LLM found.
type Personal struct{ Type, Text string }

// The classifier's scores that an LLM gives a second opinion on, as multiples of the threshold.
const uncertainFrom, uncertainTo = 0.5, 1.5

// review completes the findings with what the session and an LLM know, or returns the question to ask first.
func (t *step) review() *Question {
	t.findKnownValues()
	t.watch.lap(TimePII)
	t.trustTools()
	t.findSplitAttack()
	t.guardOutput()
	if !t.LLM {
		return nil
	}
	var question Question
	doubtful := t.doubtfulLeaves()
	if len(doubtful) > 0 {
		source, _ := doubtful[0].source(t.in.Message.Role)
		question.Injection, question.FromTool = maskedText(doubtful), source == injection.Tool
	}
	if t.profile.PII.LLM && t.profile.has[stagePII] {
		var all []*leaf
		for i := range t.in.leaves {
			all = append(all, &t.in.leaves[i])
		}
		question.PII = maskedText(all)
	}
	if !t.in.Answers.Given {
		question.Flows = t.doubtfulFlows()
	}
	if question.Injection == "" && question.PII == "" && question.Flows == nil {
		return nil
	} else if !t.in.Answers.Given {
		return &question
	}
	t.takeOpinion(doubtful)
	t.takePersonal()
	return nil
}

// doubtfulLeaves returns the leaves with an uncertain score, unless something certain settles the message.
func (t *step) doubtfulLeaves() (doubtful []*leaf) {
	options := &t.profile.Injection
	// An LLM must see only masked text, so a profile that masks nothing asks nothing.
	if !options.LLM || !options.Classifier || !t.profile.has[stagePII] || t.profile.shadowed(ruleClassifier) {
		return nil
	}
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		certain := l.injection > uncertainTo*options.Threshold ||
			slices.ContainsFunc(l.flags, func(f detect.Finding) bool { return attack(f) && f.Rule != ruleClassifier })
		if certain && t.in.Message.Role == event.User {
			return nil
		}
		if !certain && l.injection >= uncertainFrom*options.Threshold && l.injection != injection.NuisanceScore && !t.trusted(l) {
			doubtful = append(doubtful, l)
		}
	}
	return doubtful
}

// maskedText joins leaves with every finding destroyed, also those that the policy keeps for the model.
func maskedText(leaves []*leaf) string {
	var texts []string
	for _, l := range leaves {
		var edits []jsontree.Edit
		for _, f := range pii.Merge(slices.Clone(l.personal)) {
			edits = append(edits, jsontree.Edit{Start: f.Start, End: f.End, With: "[" + f.Type + "]"})
		}
		texts = append(texts, jsontree.Splice(l.Text, edits))
	}
	return strings.Join(texts, "\n")
}

func (t *step) takeOpinion(doubtful []*leaf) {
	answer := t.in.Answers.Injection
	if answer.Failed {
		t.row.Fallbacks = append(t.row.Fallbacks, "conservative_mode")
		return
	}
	acquitted := !answer.Attack && !t.profile.shadowed(ruleLLMInjection)
	for _, l := range doubtful {
		if answer.Attack && !slices.ContainsFunc(l.flags, attack) {
			l.flag(detect.KindInjection, injection.TypeOverride, ruleLLMInjection, t.profile.Injection.Threshold, 0, len(l.Text))
			t.profile.markShadow(l.flags)
		}
		for i, f := range l.flags {
			l.flags[i].Shadow = f.Shadow || acquitted && f.Rule == ruleClassifier
		}
	}
}

// takePersonal masks the values that are really in the text, and ignores any others.
func (t *step) takePersonal() {
	if t.in.Answers.PII.Failed {
		t.row.Fallbacks = append(t.row.Fallbacks, "pii_check_failed")
		t.note(detect.KindPolicy, "unscanned", ruleLLMPII, t.profile.shadowed(ruleLLMPII))
		return
	}
	var named session.Vault
	var text detect.Text
	for _, value := range t.in.Answers.PII.Values {
		if slices.Contains(pii.Types(), value.Type) {
			phrases := phrasesOf(value.Type, value.Text, &text)
			for i := range phrases {
				phrases[i].Capital = false // it was found in this very text, ordinary word or not
			}
			named.Put(session.Value{Type: value.Type, Phrases: phrases})
		}
	}
	for i := 0; i < len(t.in.leaves) && !named.Phrases.Empty(); i++ {
		l := &t.in.leaves[i]
		from := len(l.personal)
		l.personal = recurrences(&t.in.texts[i], l.personal, &named)
		for j := from; j < len(l.personal); j++ {
			l.personal[j].Rule = ruleLLMPII
		}
		t.spare(l)
	}
}

// A SummaryRequest is the masked history that an LLM is asked to summarise, ahead of the compaction that uses it.
type SummaryRequest struct {
	Text    string
	Through int // the Seq of its last turn
	Tokens  int
}

// SummaryRequest returns what to summarise once the window of the row's session is nearly full, or nil.
func (p *Pipeline) SummaryRequest(s *Session, row *session.Row) *SummaryRequest {
	prof := p.profile(s.Profile)
	if row.Budget == 0 || !prof.Context.LLM || !prof.has[stagePII] || p.holdsOriginals(s) {
		return nil
	}
	text, through, tokens := summarize.Upcoming(&s.Window, prof.strategy, row.Budget-prof.Context.ReplyTokens)
	if text == "" {
		return nil
	}
	return &SummaryRequest{text, through, tokens}
}

// holdsOriginals reports whether a profile, now or before, has left personal data in the session's history. Masking
// that history again would miss the values that only a question or a key gave away, so none of it goes to an LLM.
func (p *Pipeline) holdsOriginals(s *Session) bool {
	return s.Unmasked || slices.ContainsFunc(s.Profiles, func(name string) bool { return !p.profile(name).has[stagePII] })
}

// abstract returns the LLM's summary if it passes the guards that a tool's result and a model's answer must.
func (t *step) abstract() *session.Line {
	line := t.in.Answers.Summary
	if line == nil {
		return nil
	}
	text := detect.NewText(line.Text)
	_, flags := t.profile.injection.Find(text, injection.Tool, nil)
	l := &leaf{flags: flags}
	t.profile.screenReply(l, text)
	if len(l.flags)+len(recurrences(text, t.profile.pii.Find(text, "", nil), &t.s.Vault)) > 0 {
		return nil
	}
	var report Report
	if t.s.placeholders(line.Text, &report, (*session.Value).Placeholder); len(report.Unresolved) > 0 {
		return nil
	}
	return &session.Line{Seq: line.Seq, Text: strings.Join(strings.Fields(line.Text), " ")}
}

// noteSummaryFallback records that a compaction had to do without the LLM's summary.
func (t *step) noteSummaryFallback(abstract *session.Line) {
	if rewrite := t.row.Rewrite; t.LLM && t.profile.Context.LLM && rewrite != nil && len(rewrite.Summary) > 0 &&
		!slices.ContainsFunc(rewrite.Summary, func(l session.Line) bool { return abstract != nil && l.Text == abstract.Text }) {
		t.row.Fallbacks = append(t.row.Fallbacks, "extractive_summary")
	}
}
