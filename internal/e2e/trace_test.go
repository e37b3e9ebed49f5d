package e2e

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

const (
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID    = "00f067aa0ba902b7"
	traceParent = "00-" + traceID + "-" + parentID + "-01"
)

// echoed publishes an event with some headers, and returns those of its record.
func (s *site) echoed(session string, headers map[string]string) map[string]string {
	s.t.Helper()
	event := &kgo.Record{Topic: s.events, Value: []byte(say(session, mail))}
	for key, value := range headers {
		event.Headers = append(event.Headers, kgo.RecordHeader{Key: key, Value: []byte(value)})
	}
	check(s.t, s.kafka.ProduceSync(s.ctx(), event).FirstErr())
	client := s.newClient(kgo.ConsumeTopics(s.context), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer client.Close()
	for ctx, got := s.ctx(), map[string]string{}; ; {
		fetches := client.PollFetches(ctx)
		check(s.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if string(r.Key) == session {
				for _, header := range r.Headers {
					got[header.Key] = string(header.Value)
				}
				return got
			}
		}
	}
}

func TestTraceContextPassesToTheRecordAndNothingElseDoes(t *testing.T) {
	s := newSite(t)
	s.start("a")
	good := map[string]string{"traceparent": traceParent, "tracestate": "vendor=a1", "weir-request-id": "r-1"}
	equal(t, "good headers", fmt.Sprint(s.echoed("good", good)), fmt.Sprint(good))
	bad := map[string]string{"traceparent": mail, "tracestate": "vendor=a1", "weir-request-id": mail, "baggage": "user=ana", "authorization": "secret"}
	equal(t, "bad headers", len(s.echoed("bad", bad)), 0)
}

func TestASpanStandsBetweenAnEventAndItsRecord(t *testing.T) {
	s := newSite(t)
	var received output
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/traces" {
			_, _ = io.Copy(&received, r.Body) // protobuf messages merge when they are joined
		}
	}))
	defer server.Close()
	s.set("WEIR_TRACING_ENDPOINT=" + server.URL)
	weir := s.start("a")
	got := s.echoed("private-session", map[string]string{"traceparent": traceParent})
	weir.stop()

	var export collector.ExportTraceServiceRequest
	check(t, proto.Unmarshal([]byte(received.String()), &export))
	if len(export.ResourceSpans) == 0 {
		t.Fatal("no span came")
	}
	span := export.ResourceSpans[len(export.ResourceSpans)-1].ScopeSpans[0].Spans[0]
	equal(t, "the span's parent", hex.EncodeToString(span.ParentSpanId), parentID)
	equal(t, "the record's parent", got["traceparent"], strings.Join([]string{"00", traceID, hex.EncodeToString(span.SpanId), "01"}, "-"))
	contains(t, "the export", received.String(), "weir.decision", "sanitize", "pii.email", "weir.pii_us")
	lacks(t, "the export", received.String(), "ana@example.com", "Mail me", "private-session")
}
