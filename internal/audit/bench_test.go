package audit

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/session"
)

// traffic returns n outputs of 2,000 interleaved sessions, from an offset on.
func traffic(from, n int) (outputs []*engine.Output) {
	random := rand.New(rand.NewPCG(1, uint64(from)))
	for i := from; i < from+n; i++ {
		s, hash := i/40_000*2000+random.IntN(2000), sha256.Sum256(fmt.Append(nil, i))
		o := output(i, "", fmt.Sprintf("%x", sha256.Sum224(fmt.Append(nil, s)))[:24], fmt.Sprint("user-", s/5))
		o.Published, o.ContextTokens = time.Now(), random.IntN(8000)
		o.Position.Partition = int32(s % 12)
		o.Row.Position, o.Row.InputHash, o.Row.InputTokens = o.Position, string(hash[:16]), random.IntN(200)
		o.Row.Scores = []session.Score{{Name: "injection", Value: float32(random.IntN(100)) / 1000}}
		for stage := range o.Timings {
			o.Timings[stage] = time.Duration(random.IntN(9000))
		}
		switch random.IntN(10) {
		case 0, 1:
			o.Row.Decision, o.Row.Findings = session.Sanitize, findings("pii.email", "pii.person")
		case 2:
			o.Row.Role, o.Row.Calls = event.Assistant, []session.Call{{Name: "search", Decision: session.Allow, Reason: "the user asked for it", Confidence: 0.9}}
		}
		outputs = append(outputs, o)
	}
	return outputs
}

func BenchmarkEncode(b *testing.B) {
	outputs := traffic(0, 1000)
	for b.Loop() {
		Encode("chat.events", outputs, start)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(outputs)), "ns/row")
}

// BenchmarkLoad includes the time that the server takes.
func BenchmarkLoad(b *testing.B) {
	const rows = 50_000
	db, values := fresh(b), Encode("chat.events", traffic(0, rows), start)
	for b.Loop() {
		load(b, db, nil, values...)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
