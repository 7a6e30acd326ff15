# Written by deploy/generate.py from deploy/prometheus/alerts.yaml, which kustomize cannot embed.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: patentd
spec:
  groups:
    - name: patentd-service
      rules:
        - alert: PatentdDown
          expr: up{job="patentd"} == 0 or absent(up{job="patentd"})
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Prometheus cannot scrape patentd.
            runbook: docs/monitoring.md#patentddown
        - alert: PatentdStalled
          expr: patentd_healthy == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The loop has stopped making progress.
            runbook: docs/monitoring.md#patentdstalled
        - alert: PatentdNotReady
          expr: patentd_ready == 0 and patentd_state_writable == 1
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Kafka is out of reach, or a recovery is taking long.
            runbook: docs/monitoring.md#patentdnotready
        - alert: PatentdStateUnwritable
          # Each retry clears the gauge for a moment, which must not restart the clock.
          expr: min_over_time(patentd_state_writable[2m]) == 0
          for: 3m
          labels: {severity: critical}
          annotations:
            summary: The state cannot be written, so consuming has stopped.
            runbook: docs/monitoring.md#patentdstateunwritable
        - alert: PatentdDiskFilling
          expr: >-
            patentd_state_free_bytes < 2^30
            or predict_linear(patentd_state_free_bytes[6h], 86400) < 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The state's disk has under 1 GiB free, or will be full within a day.
            runbook: docs/monitoring.md#patentddiskfilling
        - alert: PatentdFallingBehind
          expr: patentd_consumer_lag_records > 1000 and deriv(patentd_consumer_lag_records[10m]) >= 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The backlog of {{ $labels.topic }} is not shrinking.
            runbook: docs/monitoring.md#patentdfallingbehind
        - alert: PatentdInputBlocked
          # A busy transactional producer always blocks some records, so the time decides.
          expr: patentd_input_blocked_seconds > 300
          labels: {severity: warning}
          annotations:
            summary: A producer's open transaction has held up {{ $labels.topic }} for 5 minutes.
            runbook: docs/monitoring.md#patentdinputblocked
        - alert: PatentdSnapshotsFailing
          # The age is absent until the first snapshot, hence `unless`.
          expr: patentd_events_since_snapshot > 0 unless patentd_snapshot_age_seconds < 3600
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: Events have waited an hour for a snapshot.
            runbook: docs/monitoring.md#patentdsnapshotsfailing
        - alert: PatentdDeadLetters
          expr: increase(patentd_dead_letters_total[1h]) > 10
          labels: {severity: warning}
          annotations:
            summary: Records are being rejected as {{ $labels.reason }}.
            runbook: docs/monitoring.md#patentddeadletters
        - alert: PatentdLabelsIgnored
          expr: increase(patentd_ignored_schemes_total[1h]) > 0
          labels: {severity: info}
          annotations:
            summary: Labels are arriving in a scheme that the settings do not name.
            runbook: docs/monitoring.md#patentdlabelsignored

    - name: patentd-learning
      rules:
        - alert: PatentdQualityDropped
          expr: |-
            (
              patentd_prequential_map{window="live"}
              - ignoring(window) patentd_prequential_map{window="recent"} > 0.1
            )
            and ignoring(window) patentd_prequential_cases{window="recent"} >= 500
            and patentd_served_learner
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The recent MAP of {{ $labels.task }} is over 0.1 below its long-run level.
            runbook: docs/monitoring.md#patentdqualitydropped
        - alert: PatentdDrift
          expr: increase(patentd_drifts_total{direction="down"}[1h]) > 0
          labels: {severity: info}
          annotations:
            summary: The average precision of {{ $labels.task }} has stepped down.
            runbook: docs/monitoring.md#patentddrift
        - alert: PatentdAutoRouteImprecise
          # More than three standard errors under the target.
          expr: |-
            (patentd_auto_precision{window="recent"} - ignoring(window) patentd_routing_target_precision)
              * ignoring(window) sqrt(patentd_auto_cases{window="recent"} >= 20)
            < -3 * sqrt(patentd_routing_target_precision * (1 - patentd_routing_target_precision))
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Recent auto patents of {{ $labels.task }} miss the target precision.
            runbook: docs/monitoring.md#patentdautorouteimprecise
        - alert: PatentdAutoSuspended
          expr: patentd_routing_suspended == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The route auto is suspended for {{ $labels.task }}, so its patents go to review.
            runbook: docs/monitoring.md#patentdautosuspended
        - alert: PatentdLabelDrought
          # Four days outlast a long weekend. The second line covers labels that never began.
          expr: |-
            (
              patentd_last_label_age_seconds > 4 * 86400
              or (time() - process_start_time_seconds > 4 * 86400 and patentd_labels_total == 0)
            )
            and patentd_patents_awaiting_labels > 0
          labels: {severity: warning}
          annotations:
            summary: No label has come for four days, so quality is not being measured.
            runbook: docs/monitoring.md#patentdlabeldrought
        - alert: PatentdLearningPaused
          expr: patentd_paused == 1
          for: 1d
          labels: {severity: warning}
          annotations:
            summary: Learning has been paused for a day.
            runbook: docs/monitoring.md#patentdlearningpaused
        - alert: PatentdRepairOverdue
          expr: patentd_repair_oldest_age_seconds > 7 * 86400
          labels: {severity: warning}
          annotations:
            summary: A corrected label or an erased patent has been in the weights for over a week.
            runbook: docs/monitoring.md#patentdrepairoverdue
        - alert: PatentdRepairFailing
          expr: patentd_repair_failed == 1
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: The model's repair has been failing for an hour.
            runbook: docs/monitoring.md#patentdrepairfailing
