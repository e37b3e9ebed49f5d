package session

import (
	"cmp"

	"weir/internal/event"
	"weir/internal/wire"
)

// A Grant is the part of a row about who may do what in the session.
type Grant struct {
	// Refused marks a block that leaves no mark on the conversation, and does not use up its event ID.
	Refused bool
	// Ends says that the session takes no more events.
	Ends bool
	// Fingerprint is a keyed hash of the client's.
	Fingerprint string
	// Purpose is the profile's, and Consent the ID of the consent that was relied on.
	Purpose, Consent string
	Attack           bool
	// RevokedToken is the ID of a token that every instance must refuse from now on.
	RevokedToken string
	// Round says that the message starts another round of tool calls.
	Round bool
	// Tools, with NewTools set, are the ones that the user's token permits from here on.
	Tools    []string
	NewTools bool
}

// Access is the fold of the grants.
type Access struct {
	Ended       bool
	Fingerprint string
	Consent     string
	Attacks     int
	// Revoked holds the IDs of the tokens that were revoked in this session.
	Revoked []string
	// Rounds counts the rounds of tool calls since the user last spoke.
	Rounds int
	// Tools is nil until a user's token has named some, or none.
	Tools *[]string
}

func (a *Access) fold(r *Row) {
	if a.Ended = a.Ended || r.Ends; !r.Applied() {
		return
	}
	a.Fingerprint = cmp.Or(a.Fingerprint, r.Fingerprint)
	if r.Control == event.Consent {
		a.Consent = r.Consent
	}
	if r.RevokedToken != "" {
		a.Revoked = append(a.Revoked, r.RevokedToken)
	}
	if r.NewTools {
		a.Tools = new(r.Tools)
	}
	if r.Attack {
		a.Attacks++
	}
	if r.Round {
		a.Rounds++
	} else if r.Role == event.User && r.Message != "" {
		a.Rounds = 0
	}
}

// fields continues a row's stored form. Its tags start high, to leave room for the row's own.
func (g *Grant) fields(c *wire.Codec) {
	wire.Bool(c, 100, &g.Refused)
	wire.Bool(c, 101, &g.Ends)
	wire.String(c, 102, &g.Fingerprint)
	wire.String(c, 103, &g.Purpose)
	wire.String(c, 104, &g.Consent)
	wire.Bool(c, 105, &g.Attack)
	wire.String(c, 106, &g.RevokedToken)
	wire.Bool(c, 107, &g.Round)
	wire.Strings(c, 108, &g.Tools)
	wire.Bool(c, 109, &g.NewTools)
}
