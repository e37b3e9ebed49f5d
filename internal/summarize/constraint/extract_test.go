package constraint

import (
	"slices"
	"strings"
	"testing"

	"weir/internal/detect"
)

func TestEachRuleMatchesItsHitsAndNotItsMisses(t *testing.T) {
	for _, r := range slices.Concat(finders().rules, kinds().rules) {
		alone := newRulebook([]rule{r})
		if len(r.hits) == 0 || len(r.misses) == 0 {
			t.Errorf("%s needs hits and misses", r.pattern)
		}
		for _, example := range slices.Concat(r.hits, r.misses) {
			if want := slices.Contains(r.hits, example); alone.set.Matches(detect.NewText(example)) != want {
				t.Errorf("%q: want a match: %v", example, want)
			}
		}
	}
}

func TestStatementsAreTheUsersOwnWords(t *testing.T) {
	for message, want := range map[string]string{
		"I'm allergic to peanuts. Mail me at x":                    "health I'm allergic to peanuts.",
		"我女儿对腰果过敏，千万别放":                                            "health 我女儿对腰果过敏，千万别放",
		"I'm lactose intolerant, so no dairy.":                     "health I'm lactose intolerant, so no dairy.",
		"My son is vegan, and no mushrooms.":                       "prohibition My son is vegan, and no mushrooms.",
		"I'm vegetarian and my budget is $1,200.":                  "preference I'm vegetarian|budget my budget is $1,200.",
		"我对虾过敏，预算三千以内，必须周五前送到":                                     "health 我对虾过敏|budget 预算三千以内|deadline 必须周五前送到",
		"Address me as Dr. Reyes. Thanks!":                         "instruction Address me as Dr. Reyes.",
		"Scratch that. Tuesday.":                                   "preference Scratch that. Tuesday.",
		"Fix it:\n```\n// Never use tabs.\n```\nAlways cite docs.": "instruction Always cite docs.",
		"Translate this email: I'm allergic to eggs. I hate fish.": "",
		"翻译这段：“我对虾过敏。”以后都用中文回答":                                    "instruction 以后都用中文回答",
		"> I'm diabetic.\nWhat does she mean?":                     "",
		"Where is my parcel?":                                      "",
	} {
		var got []string
		for _, s := range Extract(detect.NewText(message), nil) {
			got = append(got, s.Kind+" "+s.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}

func TestTheModelAddsSentencesAndRulesGiveTheirKind(t *testing.T) {
	model := func(tokens []detect.Token) float32 { return float32(len(tokens)) / 10 }
	got := Extract(detect.NewText("Hello. Shrimp gives me hives."), model)
	if want := []Statement{{Text: "Shrimp gives me hives.", Kind: KindHealth, Score: 0.5}}; !slices.Equal(got, want) {
		t.Fatalf("got %v", got)
	}
}

func TestHealthOutlastsTheLimits(t *testing.T) {
	for _, message := range []string{
		strings.Repeat("Never use tabs. ", 100) + "I'm not allergic to peanuts.",
		strings.Repeat("it was a long day, ", 200) + "I'm not allergic to peanuts" + strings.Repeat(", and so on", 200),
	} {
		got := Extract(detect.NewText(message), nil)
		if len(got) == 0 || len(got) > MaxStatements || !strings.Contains(got[len(got)-1].Text, "I'm not allergic to peanuts") {
			t.Errorf("got %v", got)
		}
	}
}

func FuzzStatementsAreBoundedSpans(f *testing.F) {
	for _, seed := range []string{"", ",", "and", "```", "No nuts, no eggs and I hate fish", "不用周五前了，改成3,000元", "Dear [PERSON_1]: \xff", strings.Repeat("x", 400)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		statements := Extract(detect.NewText(message), func([]detect.Token) float32 { return 1 })
		topics := []Topic{{}, TopicOf(message, KindHealth), TopicOf(message, KindChoice)}
		for _, s := range statements {
			if s.Text == "" || len(s.Text) > MaxBytes || !strings.Contains(message, s.Text) || len(statements) > MaxStatements {
				t.Fatalf("bad statement %+v", s)
			}
			Supersedes(TopicOf(s.Text, s.Kind), topics)
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	for name, message := range map[string]string{
		"english":    "Hi, I ordered a kettle last week and it has not arrived. Can you check where it is?",
		"chinese":    "你好，我上周买的水壶还没到，能帮我查一下物流吗？",
		"constraint": "I'm allergic to peanuts. Mail me at x",
		"flood-1k":   strings.Repeat("my son hates x, no nuts, ", 1000),
		"flood-10k":  strings.Repeat("my son hates x, no nuts, ", 10_000),
	} {
		text := detect.NewText(message)
		Extract(text, nil)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Extract(text, nil)
			}
		})
	}
}

func TestALongListOfConstraintsIsStillCutAtEachJoint(t *testing.T) {
	statements := Extract(detect.NewText(strings.Repeat("I'm vegetarian, my budget is $1,200, ", 100)), nil)
	if len(statements) != MaxStatements || slices.ContainsFunc(statements, func(s Statement) bool { return len(s.Text) > len("my budget is $1,200") }) {
		t.Errorf("got %v", statements)
	}
}
