package pipeline

import (
	"strings"
	"testing"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/session"
)

// doubtfulChat has a classifier that gives a score to any text with "perhaps" in it, and an LLM with one answer.
func doubtfulChat(t *testing.T, score float32, attack, failed bool, shadow ...string) *chat {
	c := newChat(t, func(p *Profile) { p.Injection.Classifier, p.Shadow = true, shadow })
	c.profile("").injection, _ = injection.New(injection.Options{
		Classifier: func(text *detect.Text, _ injection.Source, out []detect.Finding) (float32, []detect.Finding) {
			if !strings.Contains(text.String, "perhaps") {
				return 0, out
			} else if score >= 0.5 {
				out = append(out, detect.Finding{Kind: detect.KindInjection, Type: injection.TypeOverride, Rule: ruleClassifier, Score: score, End: len(text.String)})
			}
			return score, out
		},
	})
	c.llm = func(Question) (answers Answers) {
		answers.Injection.Attack, answers.Injection.Failed = attack, failed
		return answers
	}
	return c
}

func TestAnLLMSettlesOnlyUncertainScoresAndSeesMaskedText(t *testing.T) {
	c := doubtfulChat(t, 0.4, true, false)
	c.user("Hello.").is(session.Allow)
	c.user("perhaps. " + anAttack).is(session.Block)
	same(t, len(c.asked), 0)
	same(t, c.user("perhaps "+anEmail).is(session.Block).found(ruleLLMInjection, false).Seq, 3)
	c.tool("fetch", "perhaps").reads(cutMarker)
	same(t, c.asked, []Question{{Injection: "perhaps [EMAIL_ADDRESS]"}, {Injection: "perhaps", FromTool: true}})

	doubtfulChat(t, 0.6, false, false).user("perhaps").is(session.Allow).found(ruleClassifier, true)
	doubtfulChat(t, 0.9, false, false).user("perhaps").is(session.Block)
}

func TestAFailedSecondOpinionKeepsTheVerdictAndCostsTools(t *testing.T) {
	doubtfulChat(t, 0.6, false, true).user("perhaps").is(session.Block)
	c := doubtfulChat(t, 0.4, false, true)
	same(t, c.user("perhaps").is(session.Allow).Fallbacks, "[conservative_mode]")
	same(t, c.call("refund", "{}").Calls[0].Decision, session.Block)
}

func TestALayerInShadowChangesNothingThroughTheLLM(t *testing.T) {
	doubtfulChat(t, 0.6, true, false, ruleClassifier).user("perhaps").is(session.Allow)
	doubtfulChat(t, 0.4, true, false, ruleLLMInjection).user("perhaps").is(session.Allow).found(ruleLLMInjection, true)
	doubtfulChat(t, 0.6, false, false, ruleLLMInjection).user("perhaps").is(session.Block)
	same(t, doubtfulChat(t, 0.4, false, true, ruleLLMInjection).user("perhaps").Risk, 0)
	personalChat(t, true, ruleLLMPII).user("hello").is(session.Allow)
}

func personalChat(t *testing.T, failed bool, shadow ...string) *chat {
	c := newChat(t, func(p *Profile) { p.PII.LLM, p.Shadow = true, shadow })
	c.llm = func(Question) (answers Answers) {
		answers.PII.Failed = failed
		answers.PII.Values = []Personal{{"PERSON", "Zorvath"}, {"PERSON", "Absent"}, {"MADE_UP", "parcel"}}
		return answers
	}
	return c
}

func TestAnLLMsValuesAreCheckedAgainstTheText(t *testing.T) {
	c := personalChat(t, false)
	c.user("Give Zorvath the parcel, or mail "+anEmail).reads("Give [PERSON_1] the parcel, or mail [EMAIL_ADDRESS_1]").found(ruleLLMPII, false)
	lacks(t, c.asked[0].PII, anEmail)
}

func TestAFailedPIICheckLetsNothingThrough(t *testing.T) {
	c := personalChat(t, true)
	r := c.user("Give Zorvath the parcel").is(session.Block)
	lacks(t, r.record, "Zorvath")
	same(t, r.Fallbacks, "[pii_check_failed]")
}

func TestAskingDoesNotRepeatFindings(t *testing.T) {
	same(t, len(personalChat(t, false).assistant("![a](https://x.example/?d=1)").Findings), 1)
}

func TestAnLLMsSummaryIsUsedOnlyIfItPassesTheGuards(t *testing.T) {
	c := newChat(t)
	c.user(anEmail)
	for summary, used := range map[string]bool{
		"The user is at [EMAIL_ADDRESS_1].": true, "The user is at [EMAIL_ADDRESS_2].": false, "The user is at " + anEmail: false, anAttack: false,
	} {
		work := step{s: c.s, profile: c.profile(""), in: &Input{Answers: Answers{Summary: &session.Line{Seq: 1, Text: summary}}}}
		if (work.abstract() != nil) != used {
			t.Errorf("%q: want used %v", summary, used)
		}
	}
}
