// Package detect is the ground that every detector stands on: one tokenising pass over a text, a phrase
// dictionary over those tokens, decoded views that map back to the original bytes, and the finding type.
//
// Detectors live in the packages below this one. They are stateless and safe for concurrent use, they never
// change the text, and a finding is a span, never the value.
package detect

// The kinds of finding.
const (
	KindPII       = "pii"
	KindSecret    = "secret"
	KindInjection = "injection"
	KindContent   = "content"
	KindPolicy    = "policy"
	KindLimit     = "limit"
)

// A Finding is a span of one text that a rule or a model flagged.
type Finding struct {
	Kind  string
	Type  string
	Rule  string
	Score float32
	// Start and End are UTF-8 byte offsets in the text as it was sent.
	Start, End int
	// Shadow marks a finding that is recorded and not acted on.
	Shadow bool
	// Cue is the nearby word or field name that counted for it, as the rules spell it and never as the text does.
	Cue string
}
