package stream

import (
	"context"
	"encoding/binary"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/propagation"

	"weir/internal/engine"
	"weir/internal/session"
)

// The headers that Weir reads on an event.
const (
	tokenHeader       = "authorization"
	fingerprintHeader = "fingerprint"
	signatureHeader   = "weir-signature"
	// These are copied to its record.
	traceParentHeader = "traceparent"
	traceStateHeader  = "tracestate"
	requestHeader     = "weir-request-id"
)

func (m Message) record() *kgo.Record {
	return &kgo.Record{Topic: m.Topic, Partition: m.Partition, Key: m.Key, Value: m.Value, Headers: headers([][2]string{
		{tokenHeader, m.Token}, {fingerprintHeader, m.Fingerprint}, {signatureHeader, m.Signature},
		{traceParentHeader, m.TraceParent}, {traceStateHeader, m.TraceState}, {requestHeader, m.RequestID},
	})}
}

func headers(pairs [][2]string) (set []kgo.RecordHeader) {
	for _, pair := range pairs {
		if pair[1] != "" {
			set = append(set, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
		}
	}
	return set
}

func topicNumber(id [16]byte) uint64 { return binary.BigEndian.Uint64(id[8:]) }

func rawOf(r *kgo.Record, topic uint64) engine.Raw {
	raw := engine.Raw{
		Key: r.Key, Value: r.Value, Position: session.Position{Topic: topic, Partition: r.Partition, Offset: r.Offset},
		Published: r.Timestamp,
	}
	var echo engine.Echo
	for _, header := range r.Headers {
		switch strings.ToLower(header.Key) {
		case tokenHeader:
			raw.Token = header.Value
		case fingerprintHeader:
			raw.Fingerprint = header.Value
		case signatureHeader:
			raw.Signature = header.Value
		case traceParentHeader:
			echo.TraceParent = string(header.Value)
		case traceStateHeader:
			echo.TraceState = string(header.Value)
		case requestHeader:
			echo.RequestID = string(header.Value)
		}
	}
	if echo != (engine.Echo{}) {
		raw.Echo = wellFormed(echo)
	}
	return raw
}

// wellFormed drops what is not a W3C trace context or a short ID, since headers are not screened and must not
// take a record past its size.
func wellFormed(echo engine.Echo) *engine.Echo {
	const longestID, longestState = 64, 512
	if len(echo.RequestID) > longestID || strings.ContainsFunc(echo.RequestID, func(r rune) bool { return r <= ' ' || r > '~' }) {
		echo.RequestID = ""
	}
	if len(echo.TraceState) > longestState {
		echo.TraceState = ""
	}
	var w3c propagation.TraceContext
	kept := propagation.MapCarrier{}
	w3c.Inject(w3c.Extract(context.Background(), propagation.MapCarrier{traceParentHeader: echo.TraceParent, traceStateHeader: echo.TraceState}), kept)
	return &engine.Echo{TraceParent: kept[traceParentHeader], TraceState: kept[traceStateHeader], RequestID: echo.RequestID}
}

// recordOf returns an output as it is published.
func recordOf(topic string, o *engine.Output) kgo.Record {
	r := kgo.Record{Topic: topic, Value: o.Record}
	if string(o.Key) == o.ID.Session {
		r.Key = o.Key
	} else if o.ID.Session != "" {
		r.Key = []byte(o.ID.Session)
	}
	if e := o.Echo; e != nil {
		r.Headers = headers([][2]string{{traceParentHeader, e.TraceParent}, {traceStateHeader, e.TraceState}, {requestHeader, e.RequestID}})
	}
	return r
}
