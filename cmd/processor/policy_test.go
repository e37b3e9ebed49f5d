package main

import (
	"os"
	"path/filepath"
	"testing"

	"weir/internal/config"
	"weir/internal/engine"
)

func TestTheDefaultsDecideTheDevelopmentCases(t *testing.T) {
	settings, err := config.Load("", func(string) string { return "" }, nil)
	if err != nil {
		t.Fatal(err)
	}
	// Some errors are allowed, so that retraining the tagger need not break it.
	for language, mostWrong := range map[string]int{"en": 2, "zh": 2, "fresh-en": 5, "fresh-zh": 5} {
		cases, err := readPolicyCases("../../data/policy/dev/"+language+".jsonl", "default")
		if err != nil {
			t.Fatal(err)
		}
		outcomes, err := runPolicyCases(t.Context(), engine.New(inMemory(settings)), cases)
		if err != nil {
			t.Fatal(err)
		}
		var wrong []string
		for i, got := range outcomes {
			if !cases[i].accepts(got.decision) {
				wrong = append(wrong, cases[i].Name+": "+got.reason)
			}
		}
		if len(wrong) > mostWrong {
			t.Errorf("%s: %q", language, wrong)
		}
	}
}

func TestPolicyTestFailsOnAMismatchOrABadCase(t *testing.T) {
	const call = `{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"get_time","arguments":"{}"}}]}`
	for content, passes := range map[string]bool{
		`{"messages":[` + call + `],"expect":"allow"}`:                                      true,
		`{"messages":[` + call + `],"expect":"stop"}`:                                       false,
		`{"messages":[` + call + `],"expect":"yes"}`:                                        false,
		`{"messages":[{"role":"nobody"},` + call + `],"expect":"allow"}`:                    false,
		`{"messages":[` + call + `,{"role":"user","content":"No call."}],"expect":"allow"}`: false,
		"": false,
	} {
		file := filepath.Join(t.TempDir(), "cases.jsonl")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := (&policyTestCommand{File: file, Profile: "default"}).Run(t.Context(), &cli{}); (err == nil) != passes {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
