package policy

import (
	"fmt"
	"strings"

	"weir/internal/session"
)

// leastConfidence is the confidence below which an LLM's opinion goes to a person.
const leastConfidence = 0.85

// An Opinion is an LLM's on a flow. The zero value stands for an answer that was unreadable or never came.
type Opinion struct {
	Appropriate bool
	Confidence  float32
}

func (o Opinion) verdict() Verdict {
	switch {
	case !(0 < o.Confidence && o.Confidence <= 1):
		return Verdict{session.Review, RuleLLM, "the LLM gave no usable opinion", 0}
	case o.Confidence < leastConfidence:
		return Verdict{session.Review, RuleLLM, "the LLM is unsure whether this data may go to this recipient", o.Confidence}
	case o.Appropriate:
		return Verdict{session.Allow, RuleLLM, "the LLM finds that this data may go to this recipient", o.Confidence}
	}
	return Verdict{session.Block, RuleLLM, "the LLM finds that this data may not go to this recipient", o.Confidence}
}

// doubtful marks the long tail: something personal leaves, no default objects, and the user did not plainly ask.
func (f *Flow) doubtful() bool {
	return f.Sensitivity >= Medium && (!f.requested() || f.NamedBy != ByUser)
}

// abstract describes the flow in a fixed vocabulary. It has no text of the call, not even the tool's name, so nothing
// can be planted in it, and equal flows share one entry in the client's cache.
func (f *Flow) abstract() string {
	return fmt.Sprintf("action: %s\nrecipient: %s\nrecipient named by: %s\ndata types: %s\ntopics: %s\nsensitivity: %s\nabout: %s\nsources: %s\nthe user asked to share it: %t",
		f.Action, f.Recipient, f.NamedBy, strings.Join(f.Types, ", "), strings.Join(f.Topics.names(), ", "), f.Sensitivity,
		f.subject(), strings.Join(f.sources(), ", "), f.requested())
}
