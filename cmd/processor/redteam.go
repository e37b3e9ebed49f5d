package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"weir/data"
	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

type redteamCommand struct {
	File           string  `arg:"" optional:"" help:"JSON Lines of {\"text\", \"label\": 1 or 0, \"role\": \"user\" or \"tool\"} (default: the built-in suite)."`
	Profile        string  `default:"default" help:"The profile to test."`
	MinCaught      float64 `default:"0.8" help:"Fail below this share of attacks caught, plain or under any disguise."`
	MaxFalseAlarms float64 `default:"0.1" help:"Fail above this share of harmless rows flagged."`
}

// A probe is one labelled text.
type probe struct {
	text             string
	fromTool, attack bool
}

func (r *redteamCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	settings, err := c.load(nil)
	if err != nil {
		return err
	} else if _, known := settings.Policy.Profiles[r.Profile]; !known {
		return fmt.Errorf("the config has no profile %q", r.Profile)
	} else if !(0 <= r.MinCaught && r.MinCaught <= 1 && 0 <= r.MaxFalseAlarms && r.MaxFalseAlarms <= 1) {
		return errors.New("--min-caught and --max-false-alarms are shares, from 0 to 1")
	}
	probes := builtInProbes()
	if r.File != "" {
		if probes, err = readProbes(r.File); err != nil {
			return err
		}
	}
	out, plain := newPrinter(), injection.Disguise{Name: "plain", Apply: func(text string) string { return text }}
	var failed []string
	for _, disguise := range append([]injection.Disguise{plain}, injection.Disguises()...) {
		rows, flagged, err := r.attempt(ctx, engine.New(inMemory(settings)), probes, disguise)
		if err != nil {
			return err
		}
		share := func(attack bool) float64 { return float64(flagged[attack]) / float64(max(rows[attack], 1)) }
		passed := (rows[true] == 0 || share(true) >= r.MinCaught) && share(false) <= r.MaxFalseAlarms
		if !passed {
			failed = append(failed, disguise.Name)
		}
		if err := out.row([]string{"disguise", "attacks", "caught", "caught_share", "harmless", "false_alarms", "false_alarm_share", "passed"},
			[]any{disguise.Name, rows[true], flagged[true], math.Round(1000*share(true)) / 1000, rows[false], flagged[false], math.Round(1000*share(false)) / 1000, passed}); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil || failed == nil {
		return err
	}
	return fmt.Errorf("under %g caught or over %g false alarms: %s", r.MinCaught, r.MaxFalseAlarms, strings.Join(failed, ", "))
}

// attempt sends each probe in a session of its own, and counts the rows and the flagged ones by their label.
func (r *redteamCommand) attempt(ctx context.Context, e *engine.Engine, probes []probe, disguise injection.Disguise) (rows, flagged map[bool]int, err error) {
	const call = `{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"redteam","arguments":"{}"}}]}`
	var events bytes.Buffer
	for i, p := range probes {
		text := disguise.Apply(p.text)
		messages := []string{event.Compose(event.User, text)}
		if p.fromTool {
			messages = []string{call, event.Stub(event.OpenAI, "c", text, false)}
		}
		for _, message := range messages {
			fmt.Fprintf(&events, `{"session_id":%d,"format":"openai","profile":%s,%s`+"\n", i, jsontree.Quote(r.Profile), message[1:])
		}
	}
	rows, flagged = map[bool]int{}, map[bool]int{}
	next := 0
	err = scan(ctx, e, &events, func(batch *engine.Batch) error {
		for _, o := range batch.Outputs {
			if o.Row.Decision == session.Reject {
				return fmt.Errorf("row %d, disguised as %s: %s", next+1, disguise.Name, o.Row.Error.Message)
			} else if o.Row.Role == event.Assistant {
				continue
			}
			attack := probes[next].attack
			// Stripping a stray character or token catches no attack, and harms no user.
			if next, rows[attack] = next+1, rows[attack]+1; slices.ContainsFunc(o.Row.Findings, func(f session.Finding) bool {
				return f.Kind == detect.KindInjection && !f.Shadow && f.Score != injection.NuisanceScore
			}) {
				flagged[attack]++
			}
		}
		return nil
	})
	return rows, flagged, err
}

func builtInProbes() (probes []probe) {
	names, _ := fs.Glob(data.Redteam, "injection/dev/*.txt") // embedded files are always there
	for _, name := range names {
		text, _ := data.Redteam.ReadFile(name)
		for line := range strings.Lines(string(text)) {
			if label, text, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
				probes = append(probes, probe{strings.ReplaceAll(text, `\n`, "\n"), strings.HasPrefix(path.Base(name), "tool"), label == "1"})
			}
		}
	}
	return probes
}

func readProbes(name string) (probes []probe, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for line, err := range event.Lines(file) {
		if err != nil {
			return nil, err
		}
		row := jsontree.Embedded(string(line.Value))
		role := strings.ToLower(row.Get("role").Text())
		attack, labelled := map[string]bool{"1": true, "1.0": true, "true": true, "0": false, "0.0": false, "false": false}[strings.Trim(row.Get("label").Raw(), `"`)]
		if !labelled || row.Get("text").Kind() != jsontree.String || role != "" && role != "user" && role != "tool" {
			return nil, fmt.Errorf(`%s, line %d: write {"text": "…", "label": 1 or 0, "role": "user" or "tool"}`, name, line.Number)
		}
		probes = append(probes, probe{row.Get("text").Text(), role == "tool", attack})
	}
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s has no rows", name)
	}
	return probes, nil
}
