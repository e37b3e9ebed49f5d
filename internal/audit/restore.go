package audit

import (
	"weir/internal/wire"
)

// A Restore is the audit of one request for originals.
type Restore struct {
	Time                      int64 // Unix milliseconds
	ID                        string
	Tenant, SessionID, UserID string
	Actor                     string
	// Target is "reply", "stream", "arguments" or "export".
	Target, CallID, Outcome   string
	Restored, Withheld, Rules []string
	Unresolved                int // a count, since the names are the caller's text
	Finished                  bool
}

// Fields is the stored form.
func (r *Restore) Fields(c *wire.Codec) {
	wire.Int(c, 1, &r.Time)
	for i, field := range [...]*string{&r.ID, &r.Tenant, &r.SessionID, &r.UserID, &r.Actor, &r.Target, &r.CallID, &r.Outcome} {
		wire.String(c, byte(2+i), field)
	}
	wire.Strings(c, 10, &r.Restored)
	wire.Strings(c, 11, &r.Withheld)
	wire.Strings(c, 12, &r.Rules)
	wire.Int(c, 13, &r.Unresolved)
	wire.Bool(c, 14, &r.Finished)
}

// Encode returns the audit topic's value for the restore.
func (r *Restore) Encode() []byte { return wire.Append([]byte{restoreRows}, r) }
