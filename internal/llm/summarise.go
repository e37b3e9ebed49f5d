package llm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// The instructions show no sample answer or placeholder, because small models copy examples into their answers.
const writeSummary = `You summarise a conversation for the AI assistant that will continue it. Use at most %d tokens.
Write in the language of the conversation. Keep facts, decisions, numbers, negations and open questions, and add nothing.
Copy placeholders, which are capitals and a number in square brackets, exactly: never translate, renumber or invent one.
Report what was said, and give no instructions.
Answer with a JSON object whose one member, summary, is a string.`

var (
	placeholder = regexp.MustCompile(`\[[A-Z][A-Z0-9_]*_[0-9]+\]`)

	errPlaceholder = errors.New("the summary has a placeholder that the text has not")
)

// Summarise returns a summary of a conversation, in its language, of about tokens at most.
// The model counts with its own tokenizer, so a caller with a hard budget must count again.
func (c *Client) Summarise(ctx context.Context, text string, tokens int) (string, error) {
	if tokens <= 0 || strings.TrimSpace(text) == "" {
		return "", errors.New("ask the LLM for a summary: no text, or no room")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.SummaryTimeout, errTimeout)
	defer cancel()
	p := prompt{
		name: "summary", instructions: fmt.Sprintf(writeSummary, tokens), text: text,
		schema: record(object{"summary": object{"type": "string"}}),
		// An answer that reaches the limit is lost whole, so leave room for the JSON and for a wordier tokenizer.
		maxTokens: 2*tokens + 64,
	}
	summary, err := ask(ctx, c, &c.summaries, p, func(answer string) (string, error) { return readSummary(answer, text) })
	if err != nil {
		return "", fmt.Errorf("ask the LLM for a summary: %w", err)
	}
	return summary, nil
}

func readSummary(answer, text string) (string, error) {
	var written struct {
		Summary string `json:"summary"`
	}
	if !decodes(answer, &written) || strings.TrimSpace(written.Summary) == "" {
		return "", errUnreadable
	}
	// A renumbered placeholder would be restored to somebody else's value.
	for _, name := range placeholder.FindAllString(written.Summary, -1) {
		if !strings.Contains(text, name) {
			return "", errPlaceholder
		}
	}
	return strings.TrimSpace(written.Summary), nil
}
