// Package constraint finds the lasting constraints that a user states, in English and Chinese, and tells which
// earlier ones a later statement replaces.
//
// Text is already masked. A statement is always a span of the user's message, byte for byte. Every function is
// pure and safe for concurrent use. Storing constraints and fitting them into a budget is left to the caller.
package constraint

import "weir/internal/detect"

// The kinds of statement.
const (
	KindHealth      = "health"
	KindBudget      = "budget"
	KindDeadline    = "deadline"
	KindPreference  = "preference"
	KindProhibition = "prohibition"
	KindInstruction = "instruction"
	KindChoice      = "choice"
)

// A Statement is one constraint in the user's own words.
type Statement struct {
	Text, Kind string
	Score      float32
	// Withdraws marks a statement that only cancels an earlier one, and is not kept itself.
	Withdraws bool
}

// A Model gives the chance that a sentence states a lasting constraint.
type Model func(tokens []detect.Token) float32
