package pipeline

import (
	"weir/internal/detect"
	"weir/internal/event"
	"weir/internal/session"
)

// How a review ends without an approval.
const (
	ruleDenied    = "policy.review.denied"
	ruleExpired   = "policy.review.expired"
	ruleAbandoned = "policy.review.abandoned"
)

// settleReview applies an approval event, and reports whether it is now the model's turn.
func (t *step) settleReview() (turn bool, err *event.Error) {
	c, row := t.in.Control, t.row
	held := t.openCall(c.CallID)
	if held == nil || held.Decision != session.Review || c.CallSeq != 0 && c.CallSeq != held.Seq {
		return false, event.Errorf("unknown_review", "no call with this ID is waiting for a review in this session")
	}
	call := *held
	// The time of publishing decides: the event's own could be backdated, and a backlog is not the reviewer's fault.
	late := c.Expired || t.in.Arrived > call.Expires
	call.Decision, call.Reason, call.Confidence, call.Expires = session.Allow, "a reviewer approved it", 1, 0
	if late || !c.Approved {
		rule := ruleDenied
		if call.Decision, call.Reason = session.Block, "a reviewer denied it"; late {
			rule, call.Reason = ruleExpired, "the review expired"
		}
		t.note(detect.KindPolicy, typeToolCall, rule, false)
		t.stub(call, "[The call was denied: "+call.Reason+".]")
	}
	row.Decision, row.Calls, row.Reviewer = call.Decision, []session.Call{call}, c.Reviewer
	return len(row.Answered) == len(t.s.Open), nil
}
