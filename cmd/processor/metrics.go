package main

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"weir/internal/engine"
	"weir/internal/pipeline"
	"weir/internal/session"
)

// metrics are labelled only with Weir's own names and the config's, never with anything from an event.
type metrics struct {
	registry                            *prometheus.Registry
	events, findings, stages, fallbacks *prometheus.CounterVec
	lag                                 *prometheus.GaugeVec
	latency                             prometheus.Histogram
	retries, auditFailures              prometheus.Counter
	reloads                             *prometheus.CounterVec
	stale                               prometheus.Gauge
	loading                             atomic.Pointer[time.Time] // when the oldest audit row in hand was written
}

func newMetrics(policy func() *pipeline.Pipeline, ready func() bool) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: "weir_" + name, Help: help}, labels)
	}
	m := &metrics{
		registry:      registry,
		events:        counter("events_total", "Records committed, by decision.", "decision"),
		findings:      counter("findings_total", "Findings, by rule.", "rule"),
		stages:        counter("stage_seconds_total", "Time spent in each stage.", "stage"),
		fallbacks:     counter("fallbacks_total", "Records made with less than the configured work.", "fallback"),
		retries:       counter("batch_retries_total", "Batches that were given up and repeated.").WithLabelValues(),
		auditFailures: counter("audit_load_failures_total", "Inserts into ClickHouse that failed and will be repeated.").WithLabelValues(),
		reloads:       counter("policy_reloads_total", "Attempts to reload the policy, by result.", "result"),
		stale:         with.NewGauge(prometheus.GaugeOpts{Name: "weir_policy_stale", Help: "1 while the policy on disk is refused."}),
		lag:           with.NewGaugeVec(prometheus.GaugeOpts{Name: "weir_lag_offsets", Help: "Offsets not yet read, as of the last fetch."}, []string{"partition"}),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: "weir_latency_seconds", Help: "From an event's Kafka timestamp to the commit of its record.", Buckets: prometheus.ExponentialBuckets(0.002, 2, 18),
		}),
	}
	for _, decision := range []session.Decision{session.Allow, session.Sanitize, session.Review, session.Block, session.Reject, session.Duplicate} {
		m.events.WithLabelValues(string(decision))
	}
	m.reloads.WithLabelValues("applied")
	m.reloads.WithLabelValues("refused")
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "weir_audit_lag_seconds", Help: "Age of the oldest audit row that is being loaded."}, func() float64 {
		if oldest := m.loading.Load(); oldest != nil {
			return time.Since(*oldest).Seconds()
		}
		return 0
	})
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "weir_ready", Help: "1 while the instance is in its group and is not stuck on a batch."}, func() float64 {
		if ready() {
			return 1
		}
		return 0
	})
	info := prometheus.NewDesc("weir_policy_info", "The share of sessions under each policy in force.", []string{"version", "role"}, nil)
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		if p := policy(); p != nil {
			if out <- prometheus.MustNewConstMetric(info, prometheus.GaugeValue, 1-p.Percent/100, p.Version, "stable"); p.Candidate != nil {
				out <- prometheus.MustNewConstMetric(info, prometheus.GaugeValue, p.Percent/100, p.Candidate.Version, "candidate")
			}
		}
	}))
	return m
}

func (m *metrics) reloaded(applied bool) {
	result, stale := "applied", 0.0
	if !applied {
		result, stale = "refused", 1
	}
	m.reloads.WithLabelValues(result).Inc()
	m.stale.Set(stale)
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// observe counts committed outputs, and returns how often each rule fired.
func (m *metrics) observe(outputs []*engine.Output) map[string]int {
	decisions, rules, now := map[session.Decision]int{}, map[string]int{}, time.Now()
	var timings pipeline.Timings
	for _, o := range outputs {
		decisions[o.Row.Decision]++
		for i := range o.Row.Findings {
			rules[o.Row.Findings[i].Rule]++
		}
		for _, fallback := range o.Row.Fallbacks {
			m.fallbacks.WithLabelValues(fallback).Inc()
		}
		for i, timing := range o.Timings {
			timings[i] += timing
		}
		m.latency.Observe(max(now.Sub(o.Published).Seconds(), 0))
	}
	for decision, n := range decisions {
		m.events.WithLabelValues(string(decision)).Add(float64(n))
	}
	for rule, n := range rules {
		m.findings.WithLabelValues(rule).Add(float64(n))
	}
	for i, timing := range timings {
		m.stages.WithLabelValues(pipeline.StageNames[i]).Add(timing.Seconds())
	}
	return rules
}
