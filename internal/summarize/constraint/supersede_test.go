package constraint

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"weir/internal/detect"
)

// active plays messages through Extract and Supersedes, and returns the constraints left.
func active(messages ...string) []string {
	var texts []string
	var topics []Topic
	for _, message := range messages {
		for _, s := range Extract(detect.NewText(message), nil) {
			topic := TopicOf(s.Text, s.Kind)
			retired, repeat := Supersedes(topic, topics)
			for _, i := range slices.Backward(retired) {
				texts, topics = slices.Delete(texts, i, i+1), slices.Delete(topics, i, i+1)
			}
			if !repeat && !s.Withdraws {
				texts, topics = append(texts, s.Text), append(topics, topic)
			}
		}
	}
	return texts
}

func TestAChangeRetiresWhatItContradictsAndNothingElse(t *testing.T) {
	// A message that should not be left at the end starts with "-".
	for _, script := range []string{
		"No shellfish | -Mornings only | Actually, evenings only",
		"-The hotel budget is $200. | The flight budget is $500. | Raise the hotel budget to $250.",
		"The hotel budget is $200. | -The flight budget is $500. | Make it $600.",
		"-Book the meeting for Friday. | The report is due Monday. | Thursday instead of Friday.",
		"I'm allergic to peanuts. | -My budget is $50. | Use metric. | -Forget the budget.",
		"I'm allergic to peanuts. | -As I said, I am allergic to peanuts! | My son is allergic to peanuts.",
		"-I'm allergic to eggs. | -I'm not allergic to eggs. | Actually I am allergic to eggs.",
		"My son is allergic to eggs. | My daughter is allergic to eggs. | She is not allergic to eggs anymore.",
		"我女儿对腰果过敏，千万别放 | -必须周五前送到 | -我要靠过道的 | -不用周五前了 | 改成靠窗吧",
		"-Call me [PERSON_1]. | Actually, call me [PERSON_2].",
		"我对花生过敏 | -我花生过敏 | 我对虾过敏",
	} {
		var messages, want []string
		for message := range strings.SplitSeq(script, " | ") {
			message, gone := strings.CutPrefix(message, "-")
			if messages = append(messages, message); !gone {
				want = append(want, message)
			}
		}
		if got := active(messages...); !slices.Equal(got, want) {
			t.Errorf("%s\nleft %q", script, got)
		}
	}
}

func TestDevelopmentChangesOfMindAreResolved(t *testing.T) {
	for _, language := range []string{"en", "zh"} {
		data, err := os.ReadFile("../../../data/constraints/dev/changes-" + language + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		right, all := 0, 0
		for line := range strings.Lines(string(data)) {
			label, pair, _ := strings.Cut(strings.TrimSpace(line), " ")
			earlier, later, _ := strings.Cut(pair, " | ")
			before, after := active(earlier), active(earlier, later)
			kept := len(before) > 0 && slices.Contains(after, before[0])
			all++
			if len(before) > 0 && kept == (label == "keep") && (label != "replace" || len(after) > 0) {
				right++
				continue
			}
			found := Extract(detect.NewText(earlier), nil)
			t.Logf("%s %s: %d earlier, later %v", label, pair, len(before), Extract(detect.NewText(later), nil))
			if label == "keep" && len(before) > 0 && found[0].Kind == KindHealth {
				t.Errorf("a health fact was lost: %s", pair)
			}
		}
		if t.Logf("%s: %d of %d", language, right, all); 100*right < 92*all {
			t.Errorf("%s: under 92%% are right", language)
		}
	}
}

// denseTopics returns long statements of the words on the lexicon's lines that start in one way.
func denseTopics(random *rand.Rand, head string, n int) (topics []Topic) {
	var words []string
	for line := range strings.Lines(lexiconSource) {
		if _, groups, _ := strings.Cut(line, ": "); strings.HasPrefix(line, head) && line[0] != '#' {
			words = append(words, strings.Fields(strings.NewReplacer("|", "", "_", " ").Replace(groups))...)
		}
	}
	for range n {
		text := []string{"Actually I want", "No", "I am allergic to", "I like", "Forget the"}[random.IntN(5)]
		for len(text) < MaxBytes {
			text += []string{" ", " ", ", ", " 7 "}[random.IntN(4)] + words[random.IntN(len(words))]
		}
		topics = append(topics, TopicOf(text, []string{KindHealth, KindChoice, KindPreference}[random.IntN(3)]))
	}
	return topics
}

func TestMentionsMissesNoTerm(t *testing.T) {
	topics := append(denseTopics(rand.New(rand.NewPCG(1, 2)), "", 20), TopicOf("不要螺蛳粉", ""), TopicOf("蛳", ""))
	for _, a := range topics {
		for _, b := range topics {
			if a.any(func(w *term) bool { return b.mentions(w) != b.any(w.meets) }) {
				t.Fatal("the filter hides a term")
			}
		}
	}
}

// BenchmarkSupersedesAtItsWorst compares a statement of MaxBytes with as many others as a session's are.
func BenchmarkSupersedesAtItsWorst(b *testing.B) {
	for _, head := range []string{"", "thing", "value", "open", "names", "word", "condition", "unit"} {
		b.Run(head, func(b *testing.B) {
			topics := denseTopics(rand.New(rand.NewPCG(1, 2)), head, 96+30)
			for i := 0; b.Loop(); i++ {
				Supersedes(topics[96+i%30], topics[:96])
			}
		})
	}
}

func TestAShortStatementReachesBackPastManyOthers(t *testing.T) {
	earlier := []Topic{TopicOf("No mushrooms.", KindProhibition)}
	for range 200 {
		earlier = append(earlier, TopicOf("The quarterly report must cite ten recent sources.", KindInstruction))
	}
	if ended, _ := Supersedes(TopicOf("Actually, mushrooms are fine now.", KindPreference), earlier); !slices.Equal(ended, []int{0}) {
		t.Errorf("it ended %v", ended)
	}
}
