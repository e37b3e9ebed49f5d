package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"weir/internal/detect"
	"weir/internal/event"
)

// A scanner runs conversations through a scan command.
type scanner struct {
	command []string
	show    bool
}

type record struct {
	EventID  string                      `json:"event_id"`
	Decision string                      `json:"decision"`
	Message  struct{ Content string }    `json:"message"`
	Calls    []struct{ Decision string } `json:"tool_calls"`
	Findings []struct {
		Kind, Type, Rule string
		Start, End       int
		Shadow           bool
	} `json:"findings"`
	Context struct {
		Messages    rawJSON           `json:"messages"`
		Tokens      int               `json:"tokens"`
		Constraints []constraintEntry `json:"constraints"`
	} `json:"context"`
}

type constraintEntry struct {
	Text string
	Seq  int
}

type rawJSON string

func (r *rawJSON) UnmarshalJSON(value []byte) error {
	*r = rawJSON(value)
	return nil
}

func (r record) acted(kinds ...string) (findings []detect.Finding) {
	for _, f := range r.Findings {
		if !f.Shadow && slices.Contains(kinds, f.Kind) {
			findings = append(findings, detect.Finding{Type: f.Type, Rule: f.Rule, Start: f.Start, End: f.End})
		}
	}
	return findings
}

// scan returns the record of each conversation's last message, or with all set, of every message.
func (s scanner) scan(conversations [][]string, all bool, args ...string) (records []record) {
	var events bytes.Buffer
	for n, messages := range conversations {
		for i, message := range messages {
			id := strconv.Itoa(i)
			if all || i == len(messages)-1 {
				id = "scored:" + id
			}
			fmt.Fprintf(&events, `{"session_id":"s%d","event_id":"%s",%s`+"\n", n, id, message[1:])
		}
	}
	command := exec.Command(s.command[0], slices.Concat(s.command[1:], args)...)
	command.Stdin, command.Stderr = &events, os.Stderr
	for line := range bytes.Lines(must(command.Output())) {
		if bytes.Contains(line[:min(len(line), 100)], []byte(`"scored:`)) {
			var r record
			must(0, json.Unmarshal(line, &r, json.MatchCaseInsensitiveNames(true)))
			records = append(records, r)
		}
	}
	return records
}

func user(text string) string { return event.Compose(event.User, text) }

// each returns the record of each row, sent alone in its role.
func (s scanner) each(rows []row) []record {
	conversations := make([][]string, len(rows))
	for i, r := range rows {
		if conversations[i] = []string{user(r.Text)}; r.Role == "tool" {
			conversations[i] = []string{
				`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"lookup","arguments":"{}"}}]}`,
				event.Stub(event.OpenAI, "c", r.Text, false),
			}
		}
	}
	return s.scan(conversations, false)
}
