package pipeline

import (
	"cmp"
	"slices"
	"time"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/policy"
	"weir/internal/session"
)

// The pipeline's own rules.
const (
	ruleKnown        = "pii.known"
	ruleLLMPII       = "pii.llm"
	ruleClassifier   = "injection.classifier"
	ruleSplit        = "injection.split"
	ruleLLMInjection = "injection.llm"
	ruleAbuse        = "content.abuse.classifier"
	ruleCanary       = "content.prompt_leak.canary"
	ruleLink         = "content.exfiltration"
	ruleHedged       = "content.hedged"
	ruleOffTopic     = "policy.off_topic"
	ruleRisk         = policy.RuleRisk
	ruleLength       = "limit.length"
	ruleShortened    = "limit.shortened"

	// RuleSplitSession marks a session whose events are on more than one partition.
	RuleSplitSession = "limit.split_session"
)

var ownRules = []string{
	ruleKnown, ruleLLMPII, ruleClassifier, ruleSplit, ruleLLMInjection, ruleAbuse, ruleCanary, rulePromptLeak, ruleLink, ruleHedged,
	ruleOffTopic, ruleRisk, ruleLength,
}

// A step is the work on one input.
type step struct {
	*Pipeline
	*Surroundings
	in      *Input
	s       *Session
	profile *profile
	row     *session.Row
	watch   stopwatch
}

// Step decides about one input and folds the decision into its session, unless the input was
// rejected in parsing. When it needs an LLM first, it changes nothing and returns a question: call it again with
// the answer in in.Answers.
func (p *Pipeline) Step(s *Session, in *Input, around *Surroundings) (*session.Row, *Question) {
	row := &session.Row{
		Position: in.Position, Time: eventTime(in), EventID: in.EventID, Policy: p.Version,
		UserID: in.UserID, Profile: in.Profile, Tier: in.Tier, Decision: session.Allow,
	}
	if in.Err != nil {
		row.Decision, row.Error = session.Reject, *in.Err
		return row, nil
	}
	name := cmp.Or(in.Profile, s.Profile)
	p.Screen(in, name, around)
	defer in.release()     // the step adds to the findings, so another step on this input must screen it afresh
	if in.scratch == nil { // a control
		in.scratch = scratches.Get().(*scratch)
	}
	t := &in.step
	*t = step{Pipeline: p, Surroundings: around, in: in, s: s, profile: p.profile(name), row: row, watch: in.stopwatch(around)}
	if refused := t.screenAccess(); refused != nil {
		return refused, nil
	}
	row.InputHash = in.hash
	if seq := s.SeqOf(in.EventID); seq > 0 {
		row.Decision, row.Seq = session.Duplicate, seq
		s.Fold(row)
		return row, nil
	}
	row.Seq = s.Seq + 1
	turn, err := false, t.admit()
	if err == nil && in.Control != nil {
		turn, err = t.control()
	} else if err == nil {
		if question := t.review(); question != nil {
			return nil, question
		}
		turn, err = t.message()
	}
	if err != nil {
		*row = session.Row{
			Position: row.Position, Time: row.Time, EventID: row.EventID, Policy: row.Policy, InputHash: row.InputHash,
			UserID: row.UserID, Profile: row.Profile, Tier: row.Tier, Decision: session.Reject, Error: *err,
		}
	}
	if s.Accept(row); turn && err == nil && t.profile.has[stageContext] {
		t.fit()
	}
	s.Settle(row)
	t.spend()
	t.watch.lap(TimeContext)
	return row, nil
}

// eventTime believes an event's own time unless it is in the future, which would make risk decay at once.
func eventTime(in *Input) int64 {
	const skew = int64(5 * time.Minute / time.Millisecond)
	if in.Time == 0 || in.Time > in.Arrived+skew {
		return in.Arrived
	}
	return in.Time
}

// admit checks the event against its session, and fixes the session's format and risk.
func (t *step) admit() *event.Error {
	m, s := t.in.Message, t.s
	if s.Seq >= t.SessionEvents && !t.in.ends() {
		return event.Errorf("session_full", "the session has reached %d events (limits.session_events); start another", t.SessionEvents)
	}
	t.row.Risk = t.decayedRisk()
	if s.Split(t.in.Position) {
		t.note(detect.KindLimit, "split_session", RuleSplitSession, true)
	}
	t.row.Format = cmp.Or(s.Format, t.in.Format)
	if m == nil {
		return nil
	}
	if t.row.Format == "" {
		t.row.Format = m.Format(t.profile.Format)
	}
	if format := t.row.Format; !m.Fits(format) || t.in.Format != "" && t.in.Format != format {
		return event.Errorf("format_mismatch", "the session's format is %s and this message's is %s; set format on a session's first event",
			format, m.Format(t.in.Format))
	}
	for _, id := range m.Results {
		if call := t.openCall(id); call == nil {
			return event.Errorf("orphan_tool_result", "the tool result answers no call that is waiting for one in this session")
		} else if call.Decision == session.Review {
			return event.Errorf("call_under_review", "the tool result answers a call that has not been approved")
		}
	}
	if slices.ContainsFunc(m.Calls, func(c event.Call) bool { return t.row.Format == event.Responses && t.openCall(c.ID) != nil }) {
		return event.Errorf("invalid_message", "a call with this call_id is already waiting for its result")
	}
	return nil
}

func (t *step) openCall(id string) *session.Call {
	if i := slices.IndexFunc(t.s.Open, func(c session.Call) bool { return c.ID == id }); i >= 0 {
		return &t.s.Open[i]
	}
	return nil
}

// toolOf returns the name of the tool that a leaf came from. It is the recorded call's, never the result's own claim.
func (t *step) toolOf(l *leaf) string {
	if l.use != event.Result || l.index < 0 {
		return ""
	}
	return t.openCall(t.in.Message.Results[l.index]).Name
}

// note records a finding about the event as a whole.
func (t *step) note(kind, typ, rule string, shadow bool) {
	t.row.Findings = append(t.row.Findings, session.Finding{Finding: detect.Finding{Kind: kind, Type: typ, Rule: rule, Score: 1, Shadow: shadow}})
}

// message decides about a message that is reviewed, and reports whether it is now the model's turn.
func (t *step) message() (turn bool, err *event.Error) {
	m, row := t.in.Message, t.row
	row.Role, row.Asked = m.Role, t.in.asks
	t.score()
	t.raiseRisk()
	if row.Decision = t.verdict(); row.Decision != session.Allow {
		t.countAttack()
		t.rememberWithheld()
		t.listFindings()
		return t.withhold(), nil
	}
	json := t.rewrite()
	t.listFindings()
	if json != m.JSON {
		row.Decision = session.Sanitize
		if m, err = event.ReadMessage(json); err != nil {
			return false, err
		}
		t.watch.lap(TimePII)
	}
	if m, err = t.boundSize(t.wrapResults(m)); err != nil {
		return false, err
	}
	row.Message = m.JSON
	if len(m.Calls) > 0 {
		t.judgeCalls(m)
		t.limitRounds()
		t.watch.lap(TimeTools)
	}
	if m.Role == event.User || m.Role == event.Tool {
		t.extractConstraints(m)
		t.watch.lap(TimeConstraints)
	}
	return t.addTurns(m)
}

// verdict says whether the message as a whole is kept from the model.
func (t *step) verdict() session.Decision {
	role := t.in.Message.Role
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		if slices.ContainsFunc(l.personal, func(f detect.Finding) bool { return !f.Shadow && t.profile.action(f.Type) == Block }) {
			return session.Block
		}
		for _, f := range l.flags {
			switch {
			case f.Shadow || nuisance(f) || f.Rule == ruleLink:
			case role == event.User && l.use != event.Result, f.Kind == detect.KindContent:
				return session.Block
			}
		}
	}
	if t.in.Answers.PII.Failed && !t.profile.shadowed(ruleLLMPII) || t.looping() {
		return session.Block
	}
	if role == event.User && t.row.Risk >= t.profile.Risk.ReviewAt {
		shadow := t.profile.shadowed(ruleRisk)
		if t.note(detect.KindPolicy, "risk", ruleRisk, shadow); !shadow {
			return session.Review
		}
	}
	return session.Allow
}

// withhold keeps a message out of the session, and puts in its place whatever lets the conversation go on.
func (t *step) withhold() (turn bool) {
	m, row, replies := t.in.Message, t.row, t.profile.Replies
	switch m.Role {
	case event.User:
		if row.Reply = replies.Blocked.in(m.Text()); row.Decision == session.Review {
			row.Reply = replies.Held.in(m.Text())
		}
	case event.Assistant:
		row.Reply = replies.Unsafe.in(t.s.lastUserText())
		for _, call := range m.Calls {
			row.Calls = append(row.Calls, session.Call{
				ID: call.ID, Name: call.Name, Arguments: `"{}"`, Seq: row.Seq,
				Decision: session.Block, Reason: "the message that made the call was blocked", Confidence: 1,
			})
		}
		t.stubOpenCalls()
		t.openWithUser()
		row.Turns = append(row.Turns, t.profile.counter.Say(event.Assistant, row.Reply, 0))
	case event.Tool:
		for _, id := range m.Results {
			t.stub(*t.openCall(id), "[The result was withheld by policy.]")
		}
		return len(row.Answered) == len(t.s.Open)
	}
	return false
}

func (s *Session) lastUserText() string {
	for _, turn := range slices.Backward(s.Window.History) {
		if turn.Role == event.User {
			m, _ := event.ReadMessage(turn.JSON) // it was read before it was stored
			return m.Prose()
		}
	}
	return ""
}

// listFindings puts the findings in the row, as spans of the message that was sent.
func (t *step) listFindings() {
	const findingBytes = 200 // in a record, beside the path
	row, room := t.row, min(t.RecordBytes/10, 1<<20)
	var hidden map[jsontree.Node]bool // members whose very names are personal data
	for i := range t.in.leaves {
		if l := &t.in.leaves[i]; l.IsName && !l.Embedded() && len(l.personal)+len(l.flags) > 0 {
			if hidden == nil {
				hidden = map[jsontree.Node]bool{}
			}
			hidden[l.Node] = true
		}
	}
	var last *jsontree.Leaf
	var path string
	list := func(l *leaf, findings []detect.Finding) {
		for _, f := range findings {
			if room < 0 {
				row.FindingsOmitted++
				continue
			}
			var outer *jsontree.Leaf
			if outer, f.Start, f.End = l.Outermost(f.Start, f.End); outer != last {
				last, path = outer, outer.Node.Pointer(hidden)
			}
			if room -= findingBytes + 2*len(path); room < 0 {
				row.FindingsOmitted++
			} else {
				row.Findings = append(row.Findings, session.Finding{Finding: f, Path: path})
			}
		}
	}
	for i := range t.in.leaves { // first, so that a flood of personal data cannot push an attack off the list
		list(&t.in.leaves[i], t.in.leaves[i].flags)
	}
	for i := range t.in.leaves {
		list(&t.in.leaves[i], t.in.leaves[i].personal)
	}
	for _, part := range t.in.Message.Unscanned[:min(len(t.in.Message.Unscanned), 256)] {
		row.Unscanned = append(row.Unscanned, part.Pointer(nil))
	}
}
