# For `promtool test rules`. Each case lists all that fires, so a false alarm fails it too.
rule_files: [../../deploy/prometheus/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a target that is down
    interval: 1m
    input_series:
      - {series: 'up{job="patentd",instance="a"}', values: 1x10 0x10}
      - {series: 'up{job="other",instance="b"}', values: 0x21}
    promql_expr_test:
      - {expr: &firing 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})', eval_time: 13m}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="PatentdDown",job="patentd",instance="a"}', value: 1}]

  - name: no target at all
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="PatentdDown",job="patentd"}', value: 1}]

  - name: a stalled loop
    interval: 1m
    input_series:
      - &up {series: 'up{job="patentd"}', values: 1x1600}
      - {series: patentd_healthy, values: 1 0 0 1 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 6m}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="PatentdStalled"}', value: 1}]}

  - name: a lost broker and a full disk are told apart
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_ready{instance="broker"}', values: 0x20}
      - {series: 'patentd_state_writable{instance="broker"}', values: 1x20}
      - {series: 'patentd_ready{instance="disk"}', values: 0x20}
      - {series: 'patentd_state_writable{instance="disk"}', values: 0x12 1 0x7}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="PatentdNotReady",instance="broker"}', value: 1}
          - {labels: '{alertname="PatentdStateUnwritable",instance="disk"}', value: 1}

  - name: one long transaction, and a stream of short ones
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_input_blocked_seconds{topic="long"}', values: 0+60x8 0x5}
      - {series: 'patentd_input_blocked_seconds{topic="short"}', values: 2x14}
      - {series: 'patentd_input_blocked_records{topic="short"}', values: 5000x14}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m}
      - expr: *firing
        eval_time: 7m
        exp_samples: [{labels: '{alertname="PatentdInputBlocked",topic="long"}', value: 1}]
      - {expr: *firing, eval_time: 10m}

  - name: a disk that is low or filling
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_state_free_bytes{instance="low"}', values: 500000000x60}
      - {series: 'patentd_state_free_bytes{instance="fast"}', values: 50000000000-100000000x60}
      - {series: 'patentd_state_free_bytes{instance="slow"}', values: 50000000000-1000000x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="PatentdDiskFilling",instance="low"}', value: 1}
          - {labels: '{alertname="PatentdDiskFilling",instance="fast"}', value: 1}

  - name: a backlog that grows, but not one that drains or is small
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_consumer_lag_records{topic="growing"}', values: 2000+100x30}
      - {series: 'patentd_consumer_lag_records{topic="draining"}', values: 900000-1000x30}
      - {series: 'patentd_consumer_lag_records{topic="small"}', values: 0+10x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="PatentdFallingBehind",topic="growing"}', value: 1}]

  - name: snapshots that stop or never begin, but not an idle daemon
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_events_since_snapshot{instance="stopped"}', values: 5+5x130}
      - {series: 'patentd_snapshot_age_seconds{instance="stopped"}', values: 0+60x130}
      - {series: 'patentd_events_since_snapshot{instance="never"}', values: 5+5x130}
      - {series: 'patentd_events_since_snapshot{instance="idle"}', values: 0x130}
      - {series: 'patentd_snapshot_age_seconds{instance="idle"}', values: 0+60x130}
      - {series: 'patentd_events_since_snapshot{instance="busy"}', values: 900x130}
      - {series: 'patentd_snapshot_age_seconds{instance="busy"}', values: 300x130}
    promql_expr_test:
      - expr: *firing
        eval_time: 125m
        exp_samples:
          - {labels: '{alertname="PatentdSnapshotsFailing",instance="stopped"}', value: 1}
          - {labels: '{alertname="PatentdSnapshotsFailing",instance="never"}', value: 1}

  - name: a run of dead letters, but not a stray one
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_dead_letters_total{reason="invalid_json"}', values: 0+1x60}
      - {series: 'patentd_dead_letters_total{reason="no_text"}', values: 500x30 501x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples: [{labels: '{alertname="PatentdDeadLetters",reason="invalid_json"}', value: 1}]

  - name: a drop in the served learner's quality is not a drought
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_served_learner{task="cpc",learner="arow"}', values: 1x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="arow",window="live"}', values: 0.8x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="arow",window="recent"}', values: 0.75x40 0.6x50}
      - {series: 'patentd_prequential_cases{task="cpc",learner="arow",window="recent"}', values: 1000x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="mtc",window="live"}', values: 0.8x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="mtc",window="recent"}', values: 0.5x90}
      - {series: 'patentd_prequential_cases{task="cpc",learner="mtc",window="recent"}', values: 1000x90}
      - {series: 'patentd_drifts_total{task="cpc",direction="down"}', values: 0x40 1x50}
      - {series: 'patentd_drifts_total{task="cpc",direction="up"}', values: 0+1x90}
      - {series: patentd_last_label_age_seconds, values: 5x90}
      - {series: patentd_patents_awaiting_labels, values: 100x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 39m}
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="PatentdQualityDropped",task="cpc",learner="arow"}', value: 1}
          - {labels: '{alertname="PatentdDrift",task="cpc",direction="down"}', value: 1}

  - name: a drought is not a drop in quality
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_served_learner{task="cpc",learner="arow"}', values: 1x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="arow",window="live"}', values: 0.8x90}
      - {series: 'patentd_prequential_map{task="cpc",learner="arow",window="recent"}', values: 0.8x90}
      - {series: 'patentd_prequential_cases{task="cpc",learner="arow",window="recent"}', values: 1000x90}
      - {series: 'patentd_last_label_age_seconds{instance="dry"}', values: 343000+60x90}
      - {series: 'patentd_patents_awaiting_labels{instance="dry"}', values: 100+5x90}
      - {series: 'patentd_last_label_age_seconds{instance="nothing-due"}', values: 343000+60x90}
      - {series: 'patentd_patents_awaiting_labels{instance="nothing-due"}', values: 0x90}
      - {series: 'process_start_time_seconds{instance="never"}', values: -343000+0x90}
      - {series: 'patentd_labels_total{instance="never"}', values: 0x90}
      - {series: 'patentd_patents_awaiting_labels{instance="never"}', values: 100x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m}
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="PatentdLabelDrought",instance="dry"}', value: 1}
          - {labels: '{alertname="PatentdLabelDrought",instance="never"}', value: 1}

  - name: recent auto patents that miss the target by more than chance
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_routing_target_precision{task="cpc"}', values: 0.95x90}
      - {series: 'patentd_auto_precision{task="cpc",window="recent"}', values: 0.88x90}
      - {series: 'patentd_auto_cases{task="cpc",window="recent"}', values: 40x40 200x50}
      - {series: 'patentd_auto_precision{task="cpc",window="live"}', values: 0.6x90}
      - {series: 'patentd_auto_cases{task="cpc",window="live"}', values: 9000x90}
      - {series: 'patentd_routing_target_precision{task="ipc"}', values: 0.95x90}
      - {series: 'patentd_auto_precision{task="ipc",window="recent"}', values: 0.5x90}
      - {series: 'patentd_auto_cases{task="ipc",window="recent"}', values: 4x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 39m}
      - expr: *firing
        eval_time: 80m
        exp_samples: [{labels: '{alertname="PatentdAutoRouteImprecise",task="cpc"}', value: 1}]

  - name: a suspension that lasts, and one that ends by itself
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_routing_suspended{task="cpc"}', values: 0x10 1x30}
      - {series: 'patentd_routing_suspended{task="ipc"}', values: 0x10 1x5 0x25}
    promql_expr_test:
      - {expr: *firing, eval_time: 16m}
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="PatentdAutoSuspended",task="cpc"}', value: 1}]

  - name: a forgotten pause
    interval: 1m
    input_series:
      - *up
      - {series: patentd_paused, values: 1x1500}
    promql_expr_test:
      - {expr: *firing, eval_time: 23h}
      - {expr: *firing, eval_time: 25h, exp_samples: [{labels: '{alertname="PatentdLearningPaused"}', value: 1}]}

  - name: a repair that is owed for over a week, and one that is done in time
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_repair_oldest_age_seconds{instance="late"}', values: 604000+60x30}
      - {series: 'patentd_repair_oldest_age_seconds{instance="done"}', values: 604000+60x10 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="PatentdRepairOverdue",instance="late"}', value: 1}]

  - name: a repair that keeps failing, and one that works at the next try
    interval: 1m
    input_series:
      - *up
      - {series: 'patentd_repair_failed{instance="broken"}', values: 1x80}
      - {series: 'patentd_repair_failed{instance="mended"}', values: 1x20 0x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 50m}
      - expr: *firing
        eval_time: 70m
        exp_samples: [{labels: '{alertname="PatentdRepairFailing",instance="broken"}', value: 1}]

  - name: labels in a scheme that is not set up
    interval: 1m
    input_series:
      - *up
      - {series: patentd_ignored_schemes_total, values: 3x10 4x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="PatentdLabelsIgnored"}', value: 1}]}
      - {expr: *firing, eval_time: 90m}
