package llm

import (
	"errors"

	"github.com/go-json-experiment/json"
)

var (
	errRefused   = errors.New("the model refused")
	errTruncated = errors.New("the answer was cut short")
	// errUnreadable stands in for the decoder's errors, which quote their input.
	errUnreadable = errors.New("the answer is not in the form asked for")
)

// readCompletion returns the content of a chat completion that the model finished of its own accord.
func readCompletion(data []byte) (string, error) {
	var completion struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content string `json:"content"`
				Refusal string `json:"refusal"`
			} `json:"message"`
		} `json:"choices"`
	}
	if json.Unmarshal(data, &completion) != nil || len(completion.Choices) != 1 {
		return "", errUnreadable
	}
	switch choice := completion.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return "", errRefused
	case choice.FinishReason != "stop":
		return "", errTruncated
	default:
		return choice.Message.Content, nil
	}
}

// decodes reports whether an answer is one JSON value with no unknown or repeated member. Some servers ignore the schema.
func decodes(answer string, into any) bool {
	return json.Unmarshal([]byte(answer), into, json.RejectUnknownMembers(true)) == nil
}
