package llm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"weir/internal/pipeline"
)

const (
	findPersonal = `You find personal data, in any language, of these types: %s.
List each value once, copied from the text exactly. Skip placeholders in square brackets, such as [EMAIL], which are already masked.
Answer {"values": [{"text": "the value", "type": "its type"}]}, or {"values": []} if there is none.`

	personalTokens = 2048
)

// Personal returns the distinct values of the given types that the model finds anywhere in text.
// Whether each really occurs there is for the pipeline to check, which matches other spellings too.
func (c *Client) Personal(ctx context.Context, text string, types []string) ([]pipeline.Personal, error) {
	if len(types) == 0 {
		return nil, nil
	}
	value := record(object{"text": object{"type": "string"}, "type": object{"type": "string", "enum": types}})
	p := prompt{
		name: "personal_data", instructions: fmt.Sprintf(findPersonal, strings.Join(types, ", ")), text: text, maxTokens: personalTokens,
		schema: record(object{"values": object{"type": "array", "items": value}}),
	}
	lists, err := checkPieces(ctx, c, p, func(answer string) ([]pipeline.Personal, error) { return readPersonal(answer, types) })
	if err != nil {
		return nil, fmt.Errorf("ask the LLM for personal data: %w", err)
	}
	var found []pipeline.Personal
	seen := map[pipeline.Personal]bool{}
	for _, v := range slices.Concat(lists...) {
		if !seen[v] {
			seen[v], found = true, append(found, v)
		}
	}
	return found, nil
}

func readPersonal(answer string, types []string) ([]pipeline.Personal, error) {
	var list struct {
		Values []struct {
			Text string `json:"text"`
			Type string `json:"type"`
		} `json:"values"`
	}
	// A missing list is not an empty one: it would pass unscanned text as clean.
	if !decodes(answer, &list) || list.Values == nil {
		return nil, errUnreadable
	}
	var found []pipeline.Personal
	for _, v := range list.Values {
		if !slices.Contains(types, v.Type) || strings.TrimSpace(v.Text) == "" {
			return nil, errUnreadable
		}
		found = append(found, pipeline.Personal{Type: v.Type, Text: v.Text})
	}
	return found, nil
}
