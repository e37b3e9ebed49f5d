// Package trace sends an OpenTelemetry span for each event, as a child of the event's trace context.
//
// A span holds the input's position, the decision, rule names and timings. It holds no text, and no ID of a session
// or a user, since an erasure cannot reach it.
package trace

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"weir/internal/engine"
	"weir/internal/pipeline"
)

// Options say where spans go. The standard OTEL_ variables apply too.
type Options struct {
	// Endpoint is an OTLP/HTTP base URL, without /v1/traces.
	Endpoint string `yaml:"endpoint"`
}

// Check returns the mistakes in the options.
func (o Options) Check() []error {
	if u, err := url.Parse(o.Endpoint); o.Endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return []error{errors.New("tracing.endpoint is not like http://collector:4318")}
	}
	return nil
}

// A Tracer makes the spans of one input topic.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	topic    string
}

// New returns nil when no endpoint is set. failed is told of spans that could not be sent.
func New(ctx context.Context, o Options, topic, version string, failed func(error)) (*Tracer, error) {
	if cmp.Or(o.Endpoint, os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")) == "" {
		return nil, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(failed))
	var options []otlptracehttp.Option
	if o.Endpoint != "" {
		endpoint, _ := url.JoinPath(o.Endpoint, "v1/traces") // Check has parsed it
		options = append(options, otlptracehttp.WithEndpointURL(endpoint))
	}
	exporter, err := otlptracehttp.New(ctx, options...)
	service, serviceErr := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "weir"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err = errors.Join(err, serviceErr); err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &Tracer{provider, provider.Tracer("weir"), topic}, nil
}

// Close sends the spans that are left, unless the collector is slow.
func (t *Tracer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// Start begins a span for each output, and makes it the parent that the record names.
func (t *Tracer) Start(outputs []*engine.Output, start time.Time) (end func(committed bool)) {
	var w3c propagation.TraceContext
	var spans []trace.Span
	for _, o := range outputs {
		o.Echo = cmp.Or(o.Echo, new(engine.Echo))
		headers := propagation.MapCarrier{"traceparent": o.Echo.TraceParent, "tracestate": o.Echo.TraceState}
		ctx, span := t.tracer.Start(w3c.Extract(context.Background(), headers), "process "+t.topic, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(start))
		w3c.Inject(ctx, headers)
		if o.Echo.TraceParent = headers["traceparent"]; span.IsRecording() {
			span.SetAttributes(t.attributes(o)...)
			spans = append(spans, span)
		}
	}
	return func(committed bool) {
		for _, span := range spans {
			if !committed {
				span.SetStatus(codes.Error, "the batch will be repeated")
			}
			span.End()
		}
	}
}

func (t *Tracer) attributes(o *engine.Output) []attribute.KeyValue {
	var rules []string
	for _, f := range o.Row.Findings {
		if !f.Shadow && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	list := []attribute.KeyValue{
		attribute.String("messaging.system", "kafka"), attribute.String("messaging.operation.type", "process"),
		attribute.String("messaging.operation.name", "process"), attribute.String("messaging.destination.name", t.topic),
		attribute.String("messaging.destination.partition.id", strconv.Itoa(int(o.Position.Partition))),
		attribute.Int64("messaging.kafka.offset", o.Position.Offset),
		attribute.String("weir.decision", string(o.Row.Decision)), attribute.StringSlice("weir.rules", rules),
		attribute.String("weir.policy_version", o.Row.Policy), attribute.Int("weir.context_tokens", o.ContextTokens),
	}
	for i, timing := range o.Timings {
		list = append(list, attribute.Float64("weir."+pipeline.StageNames[i]+"_us", float64(timing)/float64(time.Microsecond)))
	}
	return list
}
