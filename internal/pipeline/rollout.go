package pipeline

import (
	"hash/crc32"

	"weir/internal/session"
)

// WithCandidate returns the policy with another that takes its place in a percentage of the sessions.
func (p *Pipeline) WithCandidate(candidate *Pipeline, percent float64) *Pipeline {
	both := *p
	both.Candidate, both.Percent = candidate, percent
	return &both
}

// For returns the policy of a session. The choice depends on its ID alone, so every instance makes the same one,
// and raising the percentage only adds sessions.
func (p *Pipeline) For(id session.ID) *Pipeline {
	const buckets = 10_000
	if p.Candidate != nil && float64(crc32.ChecksumIEEE([]byte(id.Tenant+"\x00"+id.Session))%buckets) < p.Percent*buckets/100 {
		return p.Candidate
	}
	return p
}

// Fixed returns p, for a caller that asks for the policy in force where that never changes.
func (p *Pipeline) Fixed() *Pipeline { return p }
