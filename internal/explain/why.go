package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// why puts a row's decision in a sentence. It quotes nothing that a producer wrote.
func why(row *session.Row) string {
	acted := slices.DeleteFunc(slices.Clone(row.Findings), func(f session.Finding) bool { return f.Shadow })
	stopped := slices.IndexFunc(row.Calls, func(c session.Call) bool { return c.Decision == row.Decision })
	switch {
	case row.Decision == session.Reject:
		return "Rejected: " + row.Error.Message + "."
	case row.Decision == session.Duplicate:
		return fmt.Sprintf("A repeat of event %d, so nothing was done.", row.Seq)
	case row.Control == event.Approval && stopped >= 0:
		return "The review ended: " + row.Calls[stopped].Reason + "."
	case row.Decision == session.Sanitize:
		return "Changed before it was stored: " + changes(acted) + "."
	case row.Decision == session.Allow && row.Control != "":
		return "The control was applied."
	case row.Decision == session.Allow && len(row.Findings) > 0:
		return "Passed unchanged: what was found was only observed."
	case row.Decision == session.Allow:
		return "Passed unchanged: nothing was found."
	case row.Message != "" && stopped >= 0 && row.Decision == session.Review:
		return "A tool call was held for review: " + row.Calls[stopped].Reason + "."
	case row.Message != "" && stopped >= 0:
		return "A tool call was blocked: " + row.Calls[stopped].Reason + "."
	case row.Decision == session.Review:
		return "Held back: " + cause(row, acted) + "."
	}
	return "Blocked: " + cause(row, acted) + "."
}

func personal(f session.Finding) bool { return f.Kind == detect.KindPII || f.Kind == detect.KindSecret }

// cause names what kept a message out: its surest finding that is not merely masked or cut.
func cause(row *session.Row, acted []session.Finding) string {
	weight := func(f session.Finding) float32 {
		if strings.HasSuffix(f.Rule, ".classifier") { // a rule says more about what is wrong
			return f.Score - 1
		}
		return f.Score
	}
	switch acted = slices.DeleteFunc(acted, func(f session.Finding) bool { return personal(f) || pipeline.OnlyCut(f.Finding) }); {
	case len(acted) > 0:
		return Meaning(slices.MaxFunc(acted, func(a, b session.Finding) int { return cmp.Compare(weight(a), weight(b)) }).Rule)
	case slices.Contains(row.Fallbacks, "pii_check_failed"):
		return "the LLM's check for personal data failed"
	}
	return "it holds data of a type that the profile blocks"
}

// changes lists what was done to a message that was stored.
func changes(acted []session.Finding) string {
	masked := 0
	var list []string
	for _, f := range acted {
		change := ""
		switch {
		case personal(f):
			masked++
		case pipeline.OnlyCut(f.Finding):
			change = "removed " + Meaning(f.Rule)
		case f.Kind == detect.KindInjection:
			change = "cut out a suspected injection"
		case f.Kind == detect.KindLimit:
			change = "shortened it"
		case f.Type == "hedged":
			change = "added a notice to an unsure answer"
		}
		if change != "" && !slices.Contains(list, change) {
			list = append(list, change)
		}
	}
	switch {
	case masked == 1:
		list = append(list, "masked 1 value")
	case masked > 1:
		list = append(list, fmt.Sprintf("masked %d values", masked))
	case list == nil:
		return "escaped its markup, or wrapped it as untrusted"
	}
	return strings.Join(list, "; ")
}
