//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// A conversation is a list of compact JSON messages, never empty.
type conversation []json.RawMessage

// readCorpus returns every conversation, shuffled the same way on every run.
func readCorpus(corpus string) ([]conversation, error) {
	pattern := filepath.Join(corpus, "conversations", "*.jsonl.gz")
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, err
	}
	var all []conversation
	for _, path := range paths {
		if all, err = appendConversations(all, path); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no conversations in %s: name the corpus with --corpus", pattern)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all, nil
}

func appendConversations(all []conversation, path string) ([]conversation, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var row struct{ Messages conversation }
		if err := decoder.Decode(&row); err != nil {
			return nil, err
		}
		for i, message := range row.Messages {
			var compact bytes.Buffer
			if err := json.Compact(&compact, message); err != nil {
				return nil, err
			}
			row.Messages[i] = compact.Bytes()
		}
		if len(row.Messages) > 0 {
			all = append(all, row.Messages)
		}
	}
	return all, nil
}

// appendEvent puts the envelope before the message's own fields, which the copy peer relies on.
func appendEvent(dst []byte, sessionID, eventID string, message []byte) []byte {
	return fmt.Appendf(dst, `{"session_id":"%s","event_id":"%s",%s`, sessionID, eventID, message[1:])
}
