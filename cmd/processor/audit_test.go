package main

import (
	"bufio"
	"encoding/csv"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"weir/internal/audit"
)

func TestEveryParameterOfEveryQuestionHasItsFlag(t *testing.T) {
	for _, q := range audit.Questions {
		args, want := []string{q.Name}, audit.Params{}
		for _, name := range q.Params {
			if want[name] = ""; q.Name != "session" || name != "session" {
				args = append(args, "--"+name)
			}
			args = append(args, "")
		}
		line, err := kong.Must(new(auditCommand)).Parse(args)
		if err != nil {
			t.Errorf("%s: %v", q.Name, err)
		} else if got := givenParams(line.Selected(), q); !maps.Equal(got, want) {
			t.Errorf("%s takes %q, want %q", q.Name, got, want)
		}
	}
}

func TestAQuestionsTableLeavesOutOnlyTheColumnsWithNothingInThem(t *testing.T) {
	var text strings.Builder
	out := &printer{Writer: bufio.NewWriter(&text), terminal: true, sparse: true}
	for _, user := range []string{"\u200b", "ana", ""} {
		if err := out.row([]string{"reviewer", "user", "hits", "seq"}, []any{"", user, []string{}, 0}); err != nil {
			t.Fatal(err)
		}
	}
	if err := out.Close(); err != nil || !strings.Contains(text.String(), "\n│ USER │ SEQ │\n") || !strings.Contains(text.String(), "ana") {
		t.Errorf("got %v\n%s", err, &text)
	}
}

func TestAuditAloneAsksForAQuestion(t *testing.T) {
	var c struct {
		Audit auditCommand `cmd:""`
	}
	line, err := kong.Must(&c).Parse([]string{"audit"})
	if err == nil {
		err = c.Audit.Run(t.Context(), new(cli), line)
	}
	if err == nil || !strings.Contains(err.Error(), "name a question") {
		t.Errorf("got %v", err)
	}
}

func TestCSVCellsAreInert(t *testing.T) {
	cases := []struct {
		value any
		want  string
	}{
		{"=1+1", "'=1+1"}, {"+1", "'+1"}, {"-1", "'-1"}, {"@SUM(A1)", "'@SUM(A1)"}, {"  =1", "'  =1"}, {"＝1", "'＝1"}, {"\t=1", "\t'=1"},
		{"\r=1", "\ufffd=1"}, {"a;=1", "a;'=1"}, {"a\n=1", "a\n'=1"}, {`",=1`, `",=1`}, {"\x1b[2J", "\ufffd[2J"}, {"s-1", "s-1"}, {new("=1"), "'=1"},
		{-1, "-1"}, {-0.0000015, "-0.0000015"}, {float32(0.1), "0.1"}, {(*int)(nil), ""}, {nil, ""}, {[]string{"=a", "b"}, `["=a","b"]`},
		{time.UnixMilli(1500).UTC(), "1970-01-01T00:00:01.500Z"},
	}
	var text strings.Builder
	out, want := &printer{Writer: bufio.NewWriter(&text), csv: true}, [][]string{{"'=name", "n"}}
	for _, c := range cases {
		if err := out.row([]string{"=name", "n"}, []any{c.value, 1}); err != nil {
			t.Fatal(err)
		}
		want = append(want, []string{c.want, "1"})
	}
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := csv.NewReader(strings.NewReader(text.String())).ReadAll(); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q (%v)\nwant %q", got, err, want)
	}
}
