package replay

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"testing"

	"weir/internal/pipeline"
	"weir/internal/session"
)

func TestScratchKeepsOrderInBoundedMemoryAndNoPlainTextOnDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	const limit, sessions, chunks = 2000, 5, 200
	s := newScratch(limit)
	defer s.close()
	for i := range sessions * chunks {
		rows := []*session.Row{{Seq: i/sessions*2 + 1, Message: "ana@example.com"}, {Seq: i/sessions*2 + 2}}
		if err := s.append(session.ID{Session: fmt.Sprint(i % sessions)}, rows); err != nil || len(s.tail) >= limit {
			t.Fatalf("%d bytes in memory, error %v", len(s.tail), err)
		}
	}
	rows, err := s.load(session.ID{Session: "4"})
	if err != nil || len(rows) != 2*chunks || rows[0].Message != "ana@example.com" {
		t.Fatalf("%d rows, error %v", len(rows), err)
	}
	for i, row := range rows {
		if row.Seq != i+1 {
			t.Fatalf("row %d has seq %d", i+1, row.Seq)
		}
	}
	disk, err := io.ReadAll(io.NewSectionReader(s.file, 0, s.written))
	if names, _ := os.ReadDir(dir); err != nil || len(disk) == 0 || bytes.Contains(disk, []byte("example")) || len(names) > 0 {
		t.Errorf("the file has %d bytes and the names %v, error %v", len(disk), names, err)
	}
}

func TestOnlyALimitedUsersSessionsTakeTurns(t *testing.T) {
	options := pipeline.Defaults()
	options.Tiers = map[string]pipeline.Tier{"capped": {Quota: pipeline.Quota{MessagesPerMinute: 1}}, "free": {}}
	policy, err := pipeline.New(options)
	if err != nil {
		t.Fatal(err)
	}
	var inputs []input
	for _, in := range [][3]string{{"a", "ana", "capped"}, {"x", "bo", "free"}, {"b", "ana", "capped"}, {"y", "bo", "free"}, {"b", "", ""}, {"a", "ana", "capped"}} {
		inputs = append(inputs, input{past: newPast(session.ID{Session: in[0]}, nil, nil), user: in[1], tier: in[2]})
	}
	if got := fmt.Sprint(waves(policy, inputs)); got != "[[0 1 3] [2 4] [5]]" {
		t.Error(got)
	}
}

func TestPlaceholderNumbersAreNoDifferenceInMasking(t *testing.T) {
	for other, want := range map[string]bool{"to [EMAIL_ADDRESS_12]": true, "to [EMAIL_ADDRESS]": false, "to [PERSON_1]": false, "to a***@example.com": false} {
		if same := briefOf(&session.Row{Message: "to [EMAIL_ADDRESS_1]"}).masking == briefOf(&session.Row{Message: other}).masking; same != want {
			t.Errorf("%q: want %v", other, want)
		}
	}
}
