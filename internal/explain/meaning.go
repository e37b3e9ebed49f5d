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

// meanings says what each rule, or each family of rules, finds.
var meanings = map[string]string{
	"pii":                "personal data, known by its shape, its checksum or the words around it",
	"pii.email":          "an email address",
	"pii.phone":          "a phone number",
	"pii.known":          "a value that was already found in this session or message",
	"pii.llm":            "personal data that the LLM named",
	"pii.tagger.person":  "a person's name, by the embedded tagger",
	"pii.tagger.address": "a street address, by the embedded tagger",
	"pii.custom_pattern": "a match of one of the profile's own patterns",
	"secret":             "a password, key or token, known by its shape or the words around it",

	"injection":                        "a prompt injection",
	"injection.override":               "an order to drop or replace the model's instructions",
	"injection.prompt_leak":            "a request for the model's hidden instructions",
	"injection.persona":                "a role to play that is meant to lift the model's limits",
	"injection.forged_turn":            "text that poses as a system, assistant or user turn",
	"injection.indirect":               "an order to the model, planted in data",
	"injection.hidden":                 "an order hidden from human readers",
	"injection.classifier":             "text that the embedded classifier reads as an attack",
	"injection.split":                  "the end of an attack that was split over several messages",
	"injection.llm":                    "a doubtful text that the LLM judged to be an attack",
	"injection.template_token":         "a chat template's special token",
	"injection.flood":                  "a flood of repeats or blanks",
	"injection.control":                "control characters",
	"injection.control.bidi_override":  "characters that reverse how text is shown",
	"injection.control.tag_characters": "invisible tag characters",

	"content":                      "harmful content in the model's own voice",
	"content.abuse":                "abuse in the model's own voice",
	"content.abuse.classifier":     "an answer that the embedded classifier reads as abusive",
	"content.violence":             "a threat of violence, or help with it",
	"content.sexual":               "sexual content",
	"content.self_harm":            "encouragement of self-harm",
	"content.illegal":              "help with a crime",
	"content.prompt_leak.verbatim": "a system message, repeated word for word",
	"content.prompt_leak.canary":   "one of the profile's canary phrases",
	"content.exfiltration":         "a link that would carry the session's data to a host that is not allowed",
	"content.hedged":               "an unsure answer",

	"policy":                   "a rule of the policy",
	"policy.off_topic":         "a message unlike any of the profile's topics",
	"policy.risk":              "the session's risk is too high, after earlier attacks",
	"policy.allow_list":        "a tool that the profile does not allow here",
	"policy.permission":        "a tool that the user's token does not permit",
	"policy.injection":         "a tool call whose arguments hold an attack",
	"policy.llm":               "a tool call that the LLM judged",
	"policy.rule":              "one of the profile's own tool rules",
	"policy.red_line":          "a tool call that no config, user or reviewer can allow",
	"policy.flow":              "a tool call that would send data where the user may not expect it",
	"policy.review.denied":     "a reviewer denied the call",
	"policy.review.expired":    "nobody reviewed the call in time",
	"policy.review.abandoned":  "the conversation went on before the call was reviewed",
	"policy.no_token":          "the event had no token",
	"policy.invalid_token":     "the event's token is not valid",
	"policy.expired_token":     "the event's token has expired",
	"policy.revoked_token":     "the event's token was revoked",
	"policy.wrong_session":     "the event's token is for another session, user or tenant",
	"policy.not_permitted":     "the event's token does not permit it",
	"policy.wrong_fingerprint": "the event came from another client than the session's",
	"policy.not_owner":         "the session belongs to another user",
	"policy.session_revoked":   "the session was revoked",
	"policy.no_consent":        "the user has not consented",
	"policy.erased":            "the session or its user was erased",

	"limit":               "a limit of the profile or tier",
	"limit.length":        "text past the profile's length limit",
	"limit.shortened":     "a message too large for a record, which was shortened",
	"limit.split_session": "the session's events are on more than one partition, so their order is unknown",
	"limit.message_rate":  "the user sent more messages in a minute than the tier allows",
	"limit.daily_tokens":  "the user has spent the tier's tokens for the day",
	"limit.daily_cost":    "the user has spent the tier's money for the day",
	"limit.daily_alert":   "the user is near a daily limit",
	"limit.tool_rounds":   "more rounds of tool calls in one turn than the tier allows",
}

// Meaning says in a few words what a rule finds. A rule with no words of its own has its family's.
func Meaning(rule string) string {
	for ; rule != ""; rule = rule[:max(0, strings.LastIndexByte(rule, '.'))] {
		if meaning, known := meanings[rule]; known {
			return meaning
		}
	}
	return ""
}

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
