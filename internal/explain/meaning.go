package explain

import (
	"strings"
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
