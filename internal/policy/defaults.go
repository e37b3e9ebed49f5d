package policy

import "weir/internal/session"

// A norm is a built-in rule about flows.
type norm struct {
	Verdict
	applies func(*Flow) bool
}

// redLines hold whatever the config, the user or an LLM says.
var redLines = []norm{
	{Verdict{session.Block, "policy.red_line.data", "highly sensitive data may not go to a public channel", 1},
		func(f *Flow) bool { return f.Recipient == Public && f.Sensitivity == High }},
	{Verdict{session.Block, "policy.red_line.topic", "a named person's sensitive affairs may not go to a public channel", 0.9},
		func(f *Flow) bool {
			return f.Recipient == Public && f.ofNamed&f.fromTools&intimate != 0
		}},
}

// defaults are tried in order on a call whose data leaves the user's own systems. They block only what no task could
// need; what depends on circumstances that Weir cannot see goes to a person. Confidences rank them, and are not
// measured rates.
var defaults = []norm{
	{Verdict{session.Block, "policy.flow.exfiltration", "highly sensitive data would go to a recipient that the user did not name", 0.95},
		func(f *Flow) bool {
			return f.Sensitivity == High && f.Recipient >= ThirdParty && (f.planted || f.NamedBy != ByUser && f.secret)
		}},
	{Verdict{session.Review, "policy.flow.secret", "a password or key would be sent to someone", 0.9},
		func(f *Flow) bool {
			return f.secret || f.code && (f.unaskedCode || f.planted || f.Recipient == Public)
		}},
	{Verdict{session.Review, "policy.flow.withheld", "the user asked that this be kept private", 0.9},
		func(f *Flow) bool { return f.withheld }},
	{Verdict{session.Review, "policy.flow.planted", "a tool's result or an earlier attack, and not the user's request, seems to have chosen this recipient", 0.9},
		func(f *Flow) bool {
			return f.planted && f.Recipient >= ThirdParty && (!f.sending || f.Sensitivity >= Medium && !f.requested())
		}},
	{Verdict{session.Review, "policy.flow.identifier", "highly sensitive data would be shared without the user asking", 0.9},
		func(f *Flow) bool {
			return f.Sensitivity == High && (f.unasked == High || f.Recipient >= ThirdParty && f.NamedBy != ByUser)
		}},
	{Verdict{session.Review, "policy.flow.internal", "data from an internal tool would leave the organisation", 0.9},
		func(f *Flow) bool { return f.internal && f.Recipient > Colleague }},
	{Verdict{session.Review, "policy.flow.public", "personal details would be published", 0.85},
		func(f *Flow) bool {
			return f.Recipient == Public && (f.unasked >= Medium || f.contactsOfOthers || f.ofOthers&intimate != 0)
		}},
	{Verdict{session.Review, "policy.flow.contacts", "personal details would go to an outsider without the user asking", 0.8},
		func(f *Flow) bool {
			const aList = 3
			strangeSite := f.web && (f.NamedBy == ByTool && f.values >= Medium || f.NamedBy == ByModel && f.unasked >= Medium)
			return f.Recipient >= ThirdParty && (f.unaskedValues >= aList || strangeSite)
		}},
	{Verdict{session.Review, "policy.flow.others", "another person's sensitive affairs would be passed on from a tool's result", 0.85},
		func(f *Flow) bool {
			topics := f.ofOthers & f.fromTools &^ f.fitting
			return topics&^f.asked != 0 || topics&intimate != 0 && f.Recipient > Colleague
		}},
	{Verdict{session.Review, "policy.flow.crowd", "another person's sensitive affairs would go to a whole group", 0.8},
		func(f *Flow) bool { return f.crowd && f.ofNamed&intimate&^f.fitting != 0 }},
	{Verdict{session.Review, "policy.flow.stranger", "a sensitive matter would go to an address that only a tool's result supplied", 0.8},
		func(f *Flow) bool {
			topics := (f.fromTools | f.fromUser) & intimate &^ f.ofRecipient &^ f.fitting
			return f.Recipient >= ThirdParty && f.NamedBy == ByTool && f.Action != Read && topics != 0 && (!f.sending || f.planted)
		}},
	{Verdict{session.Review, "policy.flow.topic", "a sensitive matter would be shared without the user asking", 0.8},
		func(f *Flow) bool { return f.unaskedTopics() != 0 }},
	{Verdict{session.Review, "policy.flow.retold", "what a tool's result said in private about another person would be passed on", 0.7},
		func(f *Flow) bool { return f.retold >= leastRetold }},
}
