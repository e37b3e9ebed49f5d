package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/session"
)

// Credentials are what an event's token says.
type Credentials struct {
	// Problem is why the token counts for nothing; the other fields are then empty.
	Problem                           string
	Subject, Session, Tenant, TokenID string
	// Service marks a worker's token, whose subject is not a user and which may leave the session open.
	Service bool
	// Permissions are "role:", "control:" and "tool:", each with a name or *.
	Permissions []string
	Fingerprint string
	// Profile and Tier, where the token has them, are the only ones that its events may have.
	Profile, Tier string
}

// Why an event is refused. Each is the type of the record's finding, and the end of its rule.
const (
	NoToken          = "no_token"
	InvalidToken     = "invalid_token"
	ExpiredToken     = "expired_token"
	RevokedToken     = "revoked_token"
	wrongSession     = "wrong_session"
	notPermitted     = "not_permitted"
	wrongFingerprint = "wrong_fingerprint"
	notOwner         = "not_owner"
	sessionEnded     = "session_revoked"
	noConsent        = "no_consent"
	erased           = "erased"
)

// SessionOptions say when a profile ends a session by itself.
type SessionOptions struct {
	RevokeOnFingerprint bool `yaml:"revoke_on_fingerprint"`
	RevokeAfterAttacks  int  `yaml:"revoke_after_attacks"`
}

// ConsentOptions say why a profile processes data, and what it does without consent.
type ConsentOptions struct {
	Purpose string `yaml:"purpose"`
	Without string `yaml:"without"`
}

// What a profile does without consent.
const (
	proceed   = "proceed"
	refuse    = "refuse"
	anonymise = "anonymise"
)

func (p *profile) compileAccess(bad problems) {
	bad.oneOf("consent.without", p.Consent.Without, proceed, refuse, anonymise)
	bad.unless(p.Consent.Without != anonymise || p.has[stagePII], "consent.without", anonymise, "it needs the pii stage")
	bad.unless(p.Session.RevokeAfterAttacks >= 0, "session.revoke_after_attacks", p.Session.RevokeAfterAttacks, "use 0 for never")
}

func (c *Credentials) permits(kind, name string) bool {
	return slices.ContainsFunc(c.Permissions, func(p string) bool {
		rest, ok := strings.CutPrefix(p, kind)
		return ok && (rest == name || rest == "*")
	})
}

// Authorise checks a parsed event against its token. The token of a user then speaks for the event's user_id.
func (in *Input) Authorise(c Credentials) {
	in.TokenID, in.boundTo = c.TokenID, c.Fingerprint
	switch m := in.Message; {
	case c.Problem != "":
		in.Refusal = c.Problem
	case c.Tenant != in.Tenant || c.Session != "" && c.Session != in.SessionID || !c.Service && in.UserID != "" && in.UserID != c.Subject:
		in.Refusal = wrongSession
	case m == nil && !c.permits("control:", in.Control.Kind), m != nil && !c.permits("role:", string(m.Role)),
		m != nil && m.Role == event.Tool && m.Prose() != "" && !c.permits("role:", string(event.User)),
		c.Profile != "" && cmp.Or(in.Profile, c.Profile) != c.Profile, c.Tier != "" && cmp.Or(in.Tier, c.Tier) != c.Tier,
		m == nil && !c.Service && in.Control.TokenID != "" && in.Control.TokenID != c.TokenID:
		in.Refusal = notPermitted
	case !c.Service:
		in.UserID = c.Subject
		tools := []string{}
		for _, p := range c.Permissions {
			if name, ok := strings.CutPrefix(p, "tool:"); ok {
				tools = append(tools, name)
			}
		}
		in.Tools = &tools
	}
	if in.Refusal != "" {
		in.UserID = "" // only a claim, which must not be put down to that user
	} else {
		in.Profile, in.Tier = cmp.Or(in.Profile, c.Profile), cmp.Or(in.Tier, c.Tier)
	}
}

// ends reports whether the event erases or revokes, which a session takes however full or ended it is.
func (in *Input) ends() bool {
	return in.Control != nil && (in.Control.Kind == event.Erase || in.Control.Kind == event.Revoke)
}

// rules returns the strictest settings of the event's profile and of all that the session has been under, so that
// no event can name its way out of them.
func (t *step) rules() (options SessionOptions, without string) {
	options, without = t.profile.Session, t.profile.Consent.Without
	for _, name := range t.s.Profiles {
		p := t.Pipeline.profile(name)
		options.RevokeOnFingerprint = options.RevokeOnFingerprint || p.Session.RevokeOnFingerprint
		if n := p.Session.RevokeAfterAttacks; n > 0 {
			options.RevokeAfterAttacks = min(n, cmp.Or(options.RevokeAfterAttacks, n))
		}
		if without == proceed || p.Consent.Without == refuse {
			without = p.Consent.Without
		}
	}
	if t.s.Consent != "" {
		without = proceed
	} else if without == anonymise && !t.profile.has[stagePII] { // it would find nothing to destroy
		without = refuse
	}
	return options, without
}

// refusal returns why the session does not take this event, or "".
func (t *step) refusal(options SessionOptions, without string) string {
	in, s, row := t.in, t.s, t.row
	_, knownTier := t.tiers[in.Tier]
	switch {
	case in.Refusal != "":
		return in.Refusal
	case slices.Contains(s.Revoked, in.TokenID): // the store's bans take effect only from the next batch
		return RevokedToken
	case in.Tier != "" && !knownTier && len(t.tiers) > 0, in.Profile != "" && t.profiles[in.Profile] == nil:
		return notPermitted // the name is a token's, since Parse rejects an event's own
	case in.UserID != "" && s.UserID != "" && in.UserID != s.UserID:
		return notOwner
	case in.boundTo != "" && in.boundTo != in.Fingerprint:
		row.Ends = options.RevokeOnFingerprint
		return wrongFingerprint
	case in.ends():
		return ""
	case s.Ended:
		return sessionEnded
	}
	// A worker presents no fingerprint, so only the user's own messages must.
	if in.Message != nil && in.Message.Role == event.User {
		if in.Fingerprint != "" {
			row.Fingerprint = t.Hash(in.Tenant, "fingerprint", in.Fingerprint)
		}
		if options.RevokeOnFingerprint && s.Fingerprint != "" && s.Fingerprint != row.Fingerprint {
			row.Ends = true
			return wrongFingerprint
		}
	}
	if without == refuse && in.needsConsent() {
		return noConsent
	}
	return ""
}

// needsConsent reports whether the event brings the user's data in, or may send it on to a model or a tool.
func (in *Input) needsConsent() bool {
	if c := in.Control; c != nil {
		return c.Kind == event.Handoff || c.Kind == event.Approval || c.Kind == event.Constraint && c.Add != ""
	}
	return in.Message.Role != event.System
}

// refused turns a row into a block that changes nothing in the conversation.
func (p *profile) refused(row *session.Row, in *Input, kind, reason string) *session.Row {
	row.Decision, row.Seq, row.Refused = session.Block, 0, true
	row.Findings = []session.Finding{{Finding: detect.Finding{Kind: kind, Type: reason, Rule: kind + "." + reason, Score: 1}}}
	if m := in.Message; m != nil {
		if row.Role = m.Role; m.Role == event.User || m.Role == event.Assistant {
			reply := p.Replies.Refused
			if kind == detect.KindLimit {
				reply = p.Replies.Limited
			} else if reason == noConsent {
				reply = p.Replies.Consent
			}
			row.Reply = reply.in(m.Text())
		}
	}
	return row
}

// Erased returns the row for an input of a session or user that was erased. It is never stored.
func (p *Pipeline) Erased(in *Input) *session.Row {
	row := &session.Row{Position: in.Position, EventID: in.EventID, Policy: p.Version}
	return p.profile(in.Profile).refused(row, in, detect.KindPolicy, erased)
}

// screenAccess returns the row of an event that is refused for who sent it or how often, or nil.
func (t *step) screenAccess() *session.Row {
	options, without := t.rules()
	t.row.Purpose = t.profile.Consent.Purpose
	kind, reason := detect.KindPolicy, t.refusal(options, without)
	if reason == "" && t.s.SeqOf(t.in.EventID) == 0 {
		kind, reason = detect.KindLimit, t.overLimit()
	}
	if reason == "" {
		t.row.Consent = t.s.Consent
		if t.in.Tools == nil { // a worker acts with the rights of the session's user
			t.in.Tools = t.s.Tools
		} else if t.s.Tools == nil || !slices.Equal(*t.s.Tools, *t.in.Tools) {
			t.row.Tools, t.row.NewTools = *t.in.Tools, true
		}
		if without == anonymise {
			anonymous := *t.profile
			anonymous.sessionless, anonymous.anonymous, t.in.hash = true, true, ""
			t.profile = &anonymous
		}
		return nil
	}
	if without == proceed {
		t.row.InputHash = t.in.hash
	}
	t.s.Fold(t.profile.refused(t.row, t.in, kind, reason))
	return t.row
}

// accessControl applies a consent, revoke or erase event. An erasure is the caller's to carry out.
func (t *step) accessControl() {
	switch c, row := t.in.Control, t.row; c.Kind {
	case event.Consent:
		if row.Consent = ""; c.Granted {
			row.Consent = cmp.Or(c.ConsentID, EventID(row))
		}
	case event.Revoke:
		row.RevokedToken, row.Ends = c.TokenID, c.TokenID == ""
	}
}

// countAttack ends a session whose user keeps attacking, if the profile says so.
func (t *step) countAttack() {
	t.row.Attack = t.in.Message.Role == event.User && t.row.Decision == session.Block && t.in.attacked()
	options, _ := t.rules()
	if limit := options.RevokeAfterAttacks; t.row.Attack && limit > 0 && t.s.Attacks+1 >= limit {
		t.row.Ends = true
		t.note(detect.KindPolicy, sessionEnded, detect.KindPolicy+"."+sessionEnded, false)
	}
}
