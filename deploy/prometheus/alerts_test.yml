# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: one instance goes, then the other
    interval: 1m
    input_series:
      - {series: 'up{job="weir",instance="a"}', values: 1x2 0x20}
      - {series: 'up{job="weir",instance="b"}', values: 1x12 0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeirInstanceDown}
      - eval_time: 10m
        alertname: WeirInstanceDown
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, instance: a}
            exp_annotations:
              summary: "a does not answer."
              runbook: docs/runbook.md#weirinstancedown
      - {eval_time: 10m, alertname: WeirDown}
      - eval_time: 15m
        alertname: WeirDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No instance of Weir answers."
              runbook: docs/runbook.md#weirdown

  - name: a slow start, then a server goes
    interval: 1m
    input_series:
      - {series: 'weir_ready{job="weir",instance="a"}', values: 0 0 1x5 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirNotReady}
      - eval_time: 12m
        alertname: WeirNotReady
        exp_alerts:
          - exp_labels: {severity: critical, job: weir, instance: a}
            exp_annotations:
              summary: "a runs but is not consuming."
              runbook: docs/runbook.md#weirnotready

  - name: a restart, then a crash loop
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="weir",instance="a"}', values: 1x5 2x5 3+1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: WeirRestarting}
      - eval_time: 16m
        alertname: WeirRestarting
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, instance: a}
            exp_annotations:
              summary: "a keeps restarting."
              runbook: docs/runbook.md#weirrestarting

  - name: repeats with progress, then without
    interval: 1m
    input_series:
      - {series: 'weir_batch_retries_total{job="weir",instance="a"}', values: 0+5x20}
      - {series: 'weir_events_total{job="weir",instance="a",decision="allow"}', values: 0+100x10 1000x10}
      - {series: 'weir_batch_retries_total{job="weir",instance="idle"}', values: 3x20}
      - {series: 'weir_events_total{job="weir",instance="idle",decision="allow"}', values: 7x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: WeirStalled}
      - eval_time: 16m
        alertname: WeirStalled
        exp_alerts:
          - exp_labels: {severity: critical, job: weir, instance: a}
            exp_annotations:
              summary: "a repeats a batch and commits nothing."
              runbook: docs/runbook.md#weirstalled

  - name: a short burst, then a lasting backlog
    interval: 1m
    input_series:
      - {series: 'weir_lag_offsets{job="weir",instance="a",partition="0"}', values: 90000x5 0x5 30000x20}
      - {series: 'weir_lag_offsets{job="weir",instance="b",partition="1"}', values: 0x11 30000x20}
    alert_rule_test:
      - {eval_time: 11m, alertname: WeirBacklog}
      - eval_time: 25m
        alertname: WeirBacklog
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "60k events are waiting."
              runbook: docs/runbook.md#weirbacklog

  - name: records become slow
    interval: 1m
    input_series:
      - {series: 'weir_latency_seconds_bucket{job="weir",instance="a",le="0.512"}', values: 0+100x15 1500x20}
      - {series: 'weir_latency_seconds_bucket{job="weir",instance="a",le="2.048"}', values: 0+100x36}
      - {series: 'weir_latency_seconds_bucket{job="weir",instance="a",le="+Inf"}', values: 0+100x36}
    alert_rule_test:
      - {eval_time: 15m, alertname: WeirSlow}
      - eval_time: 32m
        alertname: WeirSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "One event in a hundred waits over a second for its record."
              runbook: docs/runbook.md#weirslow

  - name: ClickHouse stays down
    interval: 1m
    input_series:
      - {series: 'weir_audit_lag_seconds{job="weir",instance="a"}', values: 1x10 600x10 90000x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: WeirAuditDelayed}
      - eval_time: 20m
        alertname: WeirAuditDelayed
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "Audit rows are over five minutes behind, and erasures may be waiting."
              runbook: docs/runbook.md#weirauditdelayed
      - {eval_time: 20m, alertname: WeirAuditAtRisk}
      - eval_time: 30m
        alertname: WeirAuditAtRisk
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: "Audit rows are over a day behind, and are lost when their topic drops them."
              runbook: docs/runbook.md#weirauditatrisk

  - name: a typo is mended at once, and another is not
    interval: 1m
    input_series:
      - {series: 'weir_policy_stale{job="weir",instance="a"}', values: 0 1 0x5 1x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: WeirPolicyRefused}
      - eval_time: 12m
        alertname: WeirPolicyRefused
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, instance: a}
            exp_annotations:
              summary: "a refused the policy on disk, and would not start with it."
              runbook: docs/runbook.md#weirpolicyrefused

  - name: a rollout on both instances, then a change on one
    interval: 1m
    input_series:
      - {series: 'weir_policy_info{job="weir",instance="a",role="stable",version="v1"}', values: 0.9x60}
      - {series: 'weir_policy_info{job="weir",instance="b",role="stable",version="v1"}', values: 0.9x60}
      - {series: 'weir_policy_info{job="weir",instance="a",role="candidate",version="v2"}', values: 0.1x60}
      - {series: 'weir_policy_info{job="weir",instance="b",role="candidate",version="v2"}', values: 0.1x20 stale}
      - {series: 'weir_policy_info{job="weir",instance="b",role="candidate",version="v3"}', values: _x21 0.1x39}
    alert_rule_test:
      - {eval_time: 20m, alertname: WeirPolicyDrift}
      - eval_time: 40m
        alertname: WeirPolicyDrift
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, role: candidate}
            exp_annotations:
              summary: "Instances disagree on the candidate policy or its share."
              runbook: docs/runbook.md#weirpolicydrift

  - name: clients' mistakes, then the service's
    interval: 1m
    input_series:
      - {series: 'weir_api_requests_total{job="weir",instance="a",route="r",code="unauthorized"}', values: 0+30x30}
      - {series: 'weir_api_requests_total{job="weir",instance="a",route="r",code="timeout"}', values: 0x15 10+10x14}
    alert_rule_test:
      - {eval_time: 15m, alertname: WeirAPIFailing}
      - eval_time: 28m
        alertname: WeirAPIFailing
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: "25% of API requests fail."
              runbook: docs/runbook.md#weirapifailing

  - name: many rejects and blocks
    interval: 1m
    input_series:
      - {series: 'weir_events_total{job="weir",instance="a",decision="allow"}', values: 0+60x30}
      - {series: 'weir_events_total{job="weir",instance="a",decision="reject"}', values: 0+10x30}
      - {series: 'weir_events_total{job="weir",instance="a",decision="block"}', values: 0+30x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: WeirManyRejects
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "10% of events are not valid."
              runbook: docs/runbook.md#weirmanyrejects
      - eval_time: 25m
        alertname: WeirManyBlocks
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "30% of events are blocked."
              runbook: docs/runbook.md#weirmanyblocks

  - name: a large share of very few events
    interval: 1m
    input_series:
      - {series: 'weir_events_total{job="weir",instance="a",decision="reject"}', values: 0+1x30}
      - {series: 'weir_events_total{job="weir",instance="a",decision="block"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 25m, alertname: WeirManyRejects}
      - {eval_time: 25m, alertname: WeirManyBlocks}

  - name: one split session
    interval: 1m
    input_series:
      - {series: 'weir_findings_total{job="weir",instance="a",rule="limit.split_session"}', values: _x5 1x40}
      - {series: 'weir_findings_total{job="weir",instance="a",rule="pii.email"}', values: 0+9x45}
    alert_rule_test:
      - {eval_time: 3m, alertname: WeirSplitSessions}
      - eval_time: 7m
        alertname: WeirSplitSessions
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: "Sessions have events on several partitions, so their order is unknown."
              runbook: docs/runbook.md#weirsplitsessions
      - {eval_time: 30m, alertname: WeirSplitSessions}

  - name: one fallback, then many
    interval: 1m
    input_series:
      - {series: 'weir_fallbacks_total{job="weir",instance="a",fallback="window_under_lag"}', values: 0 1x20 2+3x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: WeirFallbacks}
      - eval_time: 40m
        alertname: WeirFallbacks
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, fallback: window_under_lag}
            exp_annotations:
              summary: "Records are made with the fallback window_under_lag."
              runbook: docs/runbook.md#weirfallbacks
