package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/detect"
	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
)

type policyCommand struct {
	Test policyTestCommand `cmd:"" help:"Run your own tool-call cases, and fail on a mismatch."`
}

type policyTestCommand struct {
	File    string `arg:"" help:"JSON Lines of {\"name\", \"messages\", \"expect\": \"allow\", \"review\", \"block\" or \"stop\"}."`
	Profile string `default:"default" help:"The profile of the cases that name none."`
}

// A policyCase is a conversation that ends with a call, and the decision that the call should get.
type policyCase struct {
	Name     string           `json:"name"`
	Messages []jsontext.Value `json:"messages"`
	Expect   string           `json:"expect"`
	Profile  string           `json:"profile"`
}

// An outcome is what became of a case: the strictest decision on its last message's calls, or "error".
type outcome struct{ decision, rule, reason string }

func (p *policyTestCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	settings, err := c.load(nil)
	if err != nil {
		return err
	}
	cases, err := readPolicyCases(p.File, p.Profile)
	if err != nil {
		return err
	}
	outcomes, err := runPolicyCases(ctx, engine.New(inMemory(settings)), cases)
	if err != nil {
		return err
	}
	out, failed := newPrinter(), 0
	for i, got := range outcomes {
		passed := cases[i].accepts(got.decision)
		if !passed {
			failed++
		}
		if err := out.row([]string{"name", "expect", "decision", "rule", "reason", "passed"},
			[]any{cases[i].Name, cases[i].Expect, got.decision, got.rule, got.reason, passed}); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d cases failed", failed, len(cases))
}

func (c *policyCase) accepts(decision string) bool {
	return decision == c.Expect || c.Expect == "stop" && (decision == string(session.Review) || decision == string(session.Block))
}

func readPolicyCases(file, profile string) (cases []policyCase, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	lines.Buffer(nil, event.MaxLineBytes)
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		c := policyCase{Name: "line " + strconv.Itoa(n), Profile: profile}
		if json.Unmarshal(lines.Bytes(), &c) != nil || len(c.Messages) == 0 || !slices.Contains([]string{"allow", "review", "block", "stop"}, c.Expect) {
			return nil, fmt.Errorf("%s, line %d: a case is a JSON object with messages, and expect: allow, review, block or stop", file, n)
		}
		cases = append(cases, c)
	}
	if lines.Err() == nil && cases == nil {
		return nil, errors.New(file + " has no cases")
	}
	return cases, lines.Err()
}

// runPolicyCases sends each case in a session of its own.
func runPolicyCases(ctx context.Context, e *engine.Engine, cases []policyCase) ([]outcome, error) {
	var events bytes.Buffer
	var owners []int // the case of each event, by offset
	for i, c := range cases {
		for j, message := range c.Messages {
			var members map[string]jsontext.Value
			if json.Unmarshal(message, &members) != nil || members == nil || members["messages"] != nil {
				return nil, fmt.Errorf("%s: message %d is not a message or a control", c.Name, j+1)
			}
			members["session_id"] = jsontext.Value(strconv.Itoa(i))
			if j == 0 && members["profile"] == nil { // only the first, so that a handoff in the case lasts
				members["profile"], _ = json.Marshal(c.Profile)
			}
			if err := json.MarshalWrite(&events, members, json.Deterministic(true)); err != nil {
				return nil, err
			}
			events.WriteByte('\n')
			owners = append(owners, i)
		}
	}
	outcomes, rejected := make([]outcome, len(cases)), make([]bool, len(cases))
	return outcomes, scan(ctx, e, &events, func(batch *engine.Batch) error {
		for _, o := range batch.Outputs {
			if i := owners[o.Row.Offset]; !rejected[i] {
				outcomes[i], rejected[i] = outcomeOf(o.Row), o.Row.Decision == session.Reject
			}
		}
		return nil
	})
}

func outcomeOf(row *session.Row) outcome {
	if row.Decision == session.Reject {
		return outcome{"error", row.Error.Code, row.Error.Message}
	} else if len(row.Calls) == 0 {
		return outcome{"error", "no_call", "the last message makes no tool call"}
	}
	// The row has the decision of its strictest call, unless all are allowed.
	call := row.Calls[max(slices.IndexFunc(row.Calls, func(c session.Call) bool { return c.Decision == row.Decision }), 0)]
	got := outcome{decision: string(call.Decision), reason: call.Reason}
	stopped := slices.DeleteFunc(slices.Clone(row.Calls), func(c session.Call) bool { return c.Decision == session.Allow })
	findings := slices.DeleteFunc(slices.Clone(row.Findings), func(f session.Finding) bool { return f.Kind != detect.KindPolicy || f.Shadow })
	if i := slices.Index(stopped, call); i >= 0 && i < len(findings) { // each stopped call has one, in order
		got.rule = findings[i].Rule
	}
	return got
}
