package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/audit"
	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// A Restorer puts originals back, for the routes and for the restore command. It gives out nothing until the
// request is in the audit trail.
type Restorer struct {
	// Policy returns the one in force.
	Policy   func() *pipeline.Pipeline
	Store    engine.Store
	Sessions *Cache
	// Audit publishes a value to the audit topic.
	Audit func(context.Context, []byte) error
}

// A Request names a session and what to restore in it: a text, or a recorded call.
type Request struct {
	SessionID ID      `json:"session_id"`
	Tenant    ID      `json:"tenant"`
	Text      *string `json:"text"`
	CallID    string  `json:"tool_call_id"`
	Seq       int     `json:"seq"`
	// Actor is who asks, for the audit row.
	Actor string `json:"-"`
}

// A Response has the restored text or arguments.
type Response struct {
	Text      *string        `json:"text,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	*pipeline.Report
}

// Restore answers one request.
func (r *Restorer) Restore(ctx context.Context, request Request) (*Response, error) {
	if (request.Text == nil) == (request.CallID == "") {
		return nil, invalid("give either text or tool_call_id")
	}
	s, release, err := r.open(ctx, request)
	if err != nil {
		return nil, err
	}
	row := newRow(s, request.Actor)
	var response Response
	var refusal error
	if request.Text != nil {
		reply := r.Policy().For(s.ID).NewReply(s)
		row.Target, response = "reply", Response{Text: new(reply.Close(*request.Text)), Report: &reply.Report}
	} else {
		arguments, report, err := r.Policy().For(s.ID).RestoreArguments(s, request.CallID, request.Seq)
		row.Target, row.CallID, response = "arguments", request.CallID, Response{Arguments: jsontext.Value(arguments), Report: report}
		if errors.Is(err, pipeline.ErrUnknownCall) {
			row.CallID, refusal = "", &Error{http.StatusNotFound, "unknown_call", err.Error()}
		} else if err != nil {
			refusal = &Error{http.StatusForbidden, "call_refused", err.Error()}
		}
	}
	release()
	if err := r.finish(ctx, row, response.Report); err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, refusal
	}
	return &response, nil
}

// Stream restores a text in chunks. next returns each, and then false; show gets what may be shown.
func (r *Restorer) Stream(ctx context.Context, request Request, next func() (string, bool, error), show func(string) error) (*pipeline.Report, error) {
	if request.CallID != "" {
		return nil, invalid("a stream restores text; send tool_call_id to /v1/restore")
	}
	s, release, err := r.open(ctx, request)
	if err != nil {
		return nil, err
	}
	defer release()
	row := newRow(s, request.Actor)
	row.Target, row.Outcome = "stream", "started"
	if err := r.record(ctx, row); err != nil {
		return nil, err
	}
	reply := r.Policy().For(s.ID).NewReply(s)
	for more := true; more && err == nil && !reply.Blocked; {
		var chunk string
		if chunk, more, err = next(); err != nil {
			break
		}
		restored, withheld := len(reply.Restored), len(reply.Withheld)
		if chunk = reply.Write(chunk); !more {
			chunk += reply.Close("")
		}
		// A stream can stay open for hours, so each new value needs the session to be there still.
		if len(reply.Restored) > restored || len(reply.Withheld) > withheld {
			if err = r.confirm(ctx, request); err != nil {
				reply.Restored, reply.Withheld = reply.Restored[:restored], reply.Withheld[:withheld]
				break
			}
		}
		err = show(chunk)
	}
	return &reply.Report, errors.Join(err, r.finish(context.WithoutCancel(ctx), row, &reply.Report))
}

func (r *Restorer) open(ctx context.Context, request Request) (s *pipeline.Session, release func(), err error) {
	if request.SessionID == "" {
		return nil, nil, invalid("session_id is missing")
	}
	v, err := r.Sessions.open(ctx, session.ID{Tenant: string(request.Tenant), Session: string(request.SessionID)})
	if err != nil {
		return nil, nil, err
	}
	if s, release = v.fold(len(v.rows)); s.Ended {
		release()
		return nil, nil, &Error{http.StatusForbidden, "session_revoked", "the session has been revoked"}
	}
	return s, release, nil
}

// confirm fails if a session has been revoked or erased, or has expired.
func (r *Restorer) confirm(ctx context.Context, request Request) error {
	_, release, err := r.open(ctx, request)
	if err == nil {
		release()
	}
	return err
}

func newRow(s *pipeline.Session, actor string) *audit.Restore {
	return &audit.Restore{Time: time.Now().UnixMilli(), ID: rand.Text(), Tenant: s.ID.Tenant, SessionID: s.ID.Session, UserID: s.UserID, Actor: actor}
}

// finish records what a restore gave out, which with no report is nothing.
func (r *Restorer) finish(ctx context.Context, row *audit.Restore, report *pipeline.Report) error {
	const listed = 4000 // placeholders; more would not fit a record
	if row.Finished, row.Outcome = true, "refused"; report != nil {
		row.Restored, row.Withheld = report.Restored[:min(len(report.Restored), listed)], report.Withheld[:min(len(report.Withheld), listed)]
		if row.Outcome, row.Rules, row.Unresolved = "restored", report.Rules, len(report.Unresolved); report.Blocked {
			row.Outcome = "blocked"
		}
	}
	return r.record(ctx, row)
}

var errUnaudited = &Error{http.StatusServiceUnavailable, "unavailable", "nothing is restored while it cannot be audited"}

func (r *Restorer) record(ctx context.Context, row *audit.Restore) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := r.Audit(ctx, row.Encode()); err != nil {
		return fmt.Errorf("%w: %w", errUnaudited, err)
	}
	return nil
}
