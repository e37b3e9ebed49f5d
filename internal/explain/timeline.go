package explain

import (
	"cmp"
	"slices"
	"time"

	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// The size of a page. It ends early once it holds pageBytes of messages.
const (
	DefaultLimit = 100
	MaxLimit     = 500
	pageBytes    = 2 << 20
)

// A Page chooses some of a session's entries.
type Page struct {
	// After is the Row to go on from, and zero for the start.
	After int
	// Seq, if set, puts the page around that event instead.
	Seq   int
	Limit int
}

// A Timeline is a session as it stands, and a page of its entries.
type Timeline struct {
	SessionID   string       `json:"session_id"`
	Tenant      string       `json:"tenant"`
	UserID      string       `json:"user_id,omitzero"`
	Profile     string       `json:"profile,omitzero"`
	Tier        string       `json:"tier,omitzero"`
	Stage       string       `json:"stage,omitzero"`
	Format      event.Format `json:"format,omitzero"`
	Events      int          `json:"events"`
	Rows        int          `json:"rows"`
	Started     time.Time    `json:"started,omitzero"`
	Updated     time.Time    `json:"updated,omitzero"`
	Risk        float64      `json:"risk"`
	Epoch       int          `json:"epoch"`
	Revoked     bool         `json:"revoked,omitzero"`
	Constraints []Constraint `json:"constraints"`
	Entries     []Entry      `json:"entries"`
	// Next is the After of the next page, and zero on the last.
	Next int `json:"next,omitzero"`
}

// leadIn returns where the last n rows start, or fewer if they would fill the page before the row that follows them.
func leadIn(rows []*session.Row, n int) int {
	from := len(rows)
	for bytes := 0; from > max(0, len(rows)-n); from-- {
		if bytes += len(rows[from-1].Message); bytes >= pageBytes/2 {
			break
		}
	}
	return from
}

// Session returns a page of the timeline of a session with these rows.
func Session(id session.ID, rows []*session.Row, page Page) *Timeline {
	limit := min(cmp.Or(max(page.Limit, 0), DefaultLimit), MaxLimit)
	if i := find(rows, Selector{Seq: page.Seq}); page.Seq > 0 && i >= 0 {
		page.After = leadIn(rows[:i], limit/2)
	}
	t, s := &Timeline{SessionID: id.Session, Tenant: id.Tenant}, &pipeline.Session{ID: id}
	bytes := 0
	for i, row := range rows {
		if row.Applied() {
			t.Risk = rounded(row.Risk)
		}
		if i >= page.After && len(t.Entries) < limit && bytes < pageBytes {
			t.Entries, bytes = append(t.Entries, fold(s, row)), bytes+len(row.Message)
			continue
		}
		if s.Fold(row); i >= page.After {
			t.Next = cmp.Or(t.Next, i)
		}
	}
	if i := slices.IndexFunc(rows, (*session.Row).Applied); i >= 0 {
		t.Started, t.Updated = instant(rows[i].Time), instant(s.Time)
	}
	t.UserID, t.Profile, t.Tier, t.Stage, t.Format = s.UserID, s.Profile, s.Tier, s.Stage, s.Format
	t.Events, t.Rows, t.Epoch, t.Revoked = s.Seq, s.Rows, s.Window.Epoch, s.Ended
	for _, c := range s.Constraints.Active {
		t.Constraints = append(t.Constraints, constraintOf(c, ""))
	}
	return t
}
