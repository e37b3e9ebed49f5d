# Alert rules for a scrape job named weir. Each runbook is a section of docs/runbook.md: put the address of your copy before it.
groups:
  - name: weir
    rules:
      - alert: WeirDown
        expr: absent(up{job="weir"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No instance of Weir answers.
          runbook: docs/runbook.md#weirdown

      - alert: WeirInstanceDown
        expr: up{job="weir"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          runbook: docs/runbook.md#weirinstancedown

      - alert: WeirNotReady
        expr: weir_ready == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} runs but is not consuming."
          runbook: docs/runbook.md#weirnotready

      - alert: WeirRestarting
        expr: changes(process_start_time_seconds{job="weir"}[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."
          runbook: docs/runbook.md#weirrestarting

      # A rebalance repeats a batch too, so this needs repeats and no progress.
      - alert: WeirStalled
        expr: rate(weir_batch_retries_total[2m]) > 0 and on (job, instance) sum by (job, instance) (rate(weir_events_total[2m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} repeats a batch and commits nothing."
          runbook: docs/runbook.md#weirstalled

      - alert: WeirBacklog
        expr: sum by (job) (weir_lag_offsets) > 50000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} events are waiting."
          runbook: docs/runbook.md#weirbacklog

      - alert: WeirSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(weir_latency_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One event in a hundred waits over a second for its record.
          runbook: docs/runbook.md#weirslow

      - alert: WeirAuditDelayed
        expr: max by (job) (weir_audit_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Audit rows are over five minutes behind, and erasures may be waiting.
          runbook: docs/runbook.md#weirauditdelayed

      - alert: WeirAuditAtRisk
        expr: max by (job) (weir_audit_lag_seconds) > 24 * 3600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Audit rows are over a day behind, and are lost when their topic drops them.
          runbook: docs/runbook.md#weirauditatrisk

      - alert: WeirPolicyRefused
        expr: weir_policy_stale == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused the policy on disk, and would not start with it."
          runbook: docs/runbook.md#weirpolicyrefused

      - alert: WeirPolicyDrift
        expr: count by (job, role) (count_values by (job, role, version) ("share", weir_policy_info)) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Instances disagree on the {{ $labels.role }} policy or its share.
          runbook: docs/runbook.md#weirpolicydrift

      - alert: WeirAPIFailing
        expr: >-
          sum by (job) (rate(weir_api_requests_total{code=~"unavailable|timeout|busy"}[5m])) / sum by (job) (rate(weir_api_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of API requests fail."
          runbook: docs/runbook.md#weirapifailing

      - alert: WeirManyRejects
        expr: >-
          sum by (job) (rate(weir_events_total{decision="reject"}[10m])) / sum by (job) (rate(weir_events_total[10m])) > 0.05
          and sum by (job) (increase(weir_events_total{decision="reject"}[10m])) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are not valid."
          runbook: docs/runbook.md#weirmanyrejects

      - alert: WeirManyBlocks
        expr: >-
          sum by (job) (rate(weir_events_total{decision="block"}[10m])) / sum by (job) (rate(weir_events_total[10m])) > 0.1
          and sum by (job) (increase(weir_events_total{decision="block"}[10m])) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are blocked."
          runbook: docs/runbook.md#weirmanyblocks

      # The series appears with its first count, which increase() does not see.
      - alert: WeirSplitSessions
        expr: >-
          sum by (job) (increase(weir_findings_total{rule="limit.split_session"}[15m]) > 0
          or weir_findings_total{rule="limit.split_session"} unless weir_findings_total{rule="limit.split_session"} offset 15m) > 0
        labels: {severity: warning}
        annotations:
          summary: Sessions have events on several partitions, so their order is unknown.
          runbook: docs/runbook.md#weirsplitsessions

      - alert: WeirFallbacks
        expr: sum by (job, fallback) (rate(weir_fallbacks_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Records are made with the fallback {{ $labels.fallback }}.
          runbook: docs/runbook.md#weirfallbacks
