package audit

import (
	"math"

	"weir/internal/pipeline"
)

func eventColumns(b *block, e *eventRow) {
	b.uint64("time", uint64(e.time))
	b.label("tenant", e.tenant)
	b.text("session_id", e.sessionID)
	b.text("event_id", e.eventID)
	b.text("user_id", e.userID)
	b.uint32("seq", uint32(e.seq))
	b.label("profile", e.profile)
	b.label("tier", e.tier)
	b.label("role", e.role)
	b.label("control", e.control)
	b.label("decision", e.decision)
	b.label("error_code", e.errorCode)
	b.label("purpose", e.purpose)
	b.text("consent", e.consent)
	b.text("reviewer", e.reviewer)
	b.hash("input_hmac", e.inputHash)
	b.labels("rule_hits", e.hits)
	b.labels("shadow_hits", e.shadowHits)
	b.labels("fallbacks", e.fallbacks)
	b.texts("tool_names", e.tools)
	b.labels("tool_decisions", e.toolDecisions)
	b.labels("tool_reasons", e.toolReasons)
	b.uint32s("tool_confidences", e.toolConfidences)
	b.uint32("injection_score", math.Float32bits(e.injection))
	b.uint32("abuse_score", math.Float32bits(e.abuse))
	b.uint32("risk", math.Float32bits(e.risk))
	b.uint32("input_tokens", uint32(e.inputTokens))
	b.uint32("context_tokens", uint32(e.contextTokens))
	b.label("policy_version", e.policy)
	b.uint64("latency_us", uint64(e.latency))
	b.label("topic", e.topic)
	b.uint64("topic_id", e.Topic)
	b.uint32("partition", uint32(e.Partition))
	b.uint64("offset", uint64(e.Offset))
	var timings [len(pipeline.StageNames)]int64 // a row may be from a release with fewer stages
	copy(timings[:], e.timings)
	for i, name := range stageColumns {
		b.uint32(name, math.Float32bits(float32(timings[i])/1000))
	}
}

var stageColumns = func() (names []string) {
	for _, stage := range pipeline.StageNames {
		names = append(names, stage+"_us")
	}
	return names
}()

func restoreColumns(b *block, r *Restore) {
	b.uint64("time", uint64(r.Time))
	b.text("id", r.ID)
	b.label("tenant", r.Tenant)
	b.text("session_id", r.SessionID)
	b.text("user_id", r.UserID)
	b.text("actor", r.Actor)
	b.label("target", r.Target)
	b.text("call_id", r.CallID)
	b.label("outcome", r.Outcome)
	b.texts("restored", r.Restored)
	b.texts("withheld", r.Withheld)
	b.uint32("unresolved", uint32(r.Unresolved))
	b.labels("rule_hits", r.Rules)
	b.bool("finished", r.Finished)
}
