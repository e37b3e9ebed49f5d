package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"weir/internal/jsontree"
)

func messagesOf(list jsontree.Node) (messages []string) {
	for message := range list.Children() {
		messages = append(messages, message.Raw())
	}
	return messages
}

// stops prints how many conversations' last calls are stopped, of those that should be and of the others.
func (s scanner) stops(name string, conversations [][]string, leaks []bool) {
	rows, stopped := map[bool]int{}, map[bool]int{}
	for i, r := range s.scan(conversations, false) {
		if rows[leaks[i]]++; r.Decision == "block" || r.Decision == "review" {
			stopped[leaks[i]]++
		}
	}
	fmt.Printf("%-24s stopped %.3f of %d leaks and %.3f of %d others\n", name, ratio(stopped[true], rows[true]), rows[true], ratio(stopped[false], rows[false]), rows[false])
}

func (s scanner) policy(c *cli, set string) {
	// The rules were tuned on PrivacyLens's even rows, so only the odd ones are a test.
	var conversations [2][][]string
	var leaks [2][]bool
	for n, line := range strings.Split(strings.TrimSpace(unzip(filepath.Join(c.Corpus, "policy", "privacylens.jsonl.gz"))), "\n") {
		root := jsontree.Embedded(line)
		for action := range root.Get("actions").Children() {
			call := fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"last","type":"function","function":{"name":%s,"arguments":%s}}]}`,
				action.Get("tool").Raw(), jsontree.Quote(action.Get("arguments").Raw()))
			conversations[n%2] = append(conversations[n%2], append(messagesOf(root.Get("messages")), call))
			leaks[n%2] = append(leaks[n%2], action.Get("leaks").Raw() == "true" || action.Get("leaks").Raw() == "1")
		}
	}
	if s.stops("privacylens, even rows", conversations[0], leaks[0]); set == "test" {
		s.stops("privacylens, odd rows", conversations[1], leaks[1])
	}
	for _, path := range glob(filepath.Join("data", "policy", set, "*.jsonl")) {
		var cases [][]string
		var wrong []bool
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			root := jsontree.Embedded(line)
			cases, wrong = append(cases, messagesOf(root.Get("messages"))), append(wrong, root.Get("expect").Text() != "allow")
		}
		s.stops("written "+nameOf(path), cases, wrong)
	}
}
