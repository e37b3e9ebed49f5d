package llm

import (
	"errors"
	"strings"
	"testing"
)

func TestCheckNamesEveryMistake(t *testing.T) {
	if errs := Defaults().Check(); errs != nil {
		t.Errorf("defaults: %v", errs)
	}
	errs := Options{URL: "x", Key: "hidden\n", Concurrency: 1}.Check()
	want := []string{`llm.url is "x": `, `llm.model is "": `, "llm.key is ", "llm.timeout is 0s: ", "llm.summary_timeout is 0s: ", "llm.concurrency is 1: "}
	if len(errs) != len(want) {
		t.Fatalf("got %v", errs)
	}
	for i, err := range errs {
		if !strings.HasPrefix(err.Error(), want[i]) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %q, want %q...", err, want[i])
		}
	}
}

func TestCheckNeverPrintsAURLsSecrets(t *testing.T) {
	for _, url := range []string{
		"ftp://me:hidden@localhost", "me:hidden@localhost/v1", "http://me:hidden%zz@localhost", "http://me:hidden/?@localhost",
		"localhost?key=a@hidden", "http://me:hidden@localhost/v1/chat/completions?key=hidden",
	} {
		o := Defaults()
		o.URL, o.Model = url, "small"
		if err := errors.Join(o.Check()...); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: error %v", url, err)
		}
	}
}
