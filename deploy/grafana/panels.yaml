# The dashboard's rows and panels; `python deploy/generate.py` turns them into patentd.json.
# Queries map a legend to PromQL. Shards that share an F-term task are averaged.
Quality:
  - title: MAP
    description: Each patent is ranked before its label is learned. `recent` is the last 1,000.
    unit: percentunit
    queries:
      "{{task}} {{learner}}": avg by (task, learner) (patentd_prequential_map{task=~"$task", window="$window"})
  - title: Micro-F1
    unit: percentunit
    queries:
      "{{task}} {{learner}}": avg by (task, learner) (patentd_prequential_f1_micro{task=~"$task", window="$window"})
  - title: MAP of the cases measured apart
    description: Patents with known symbols or relatives, and the starter's. The other panels leave them out.
    unit: percentunit
    queries:
      "{{task}} {{case}}": avg by (task, case) (patentd_apart_map{task=~"$task", window="$window"})
Levels and units:
  - title: MAP by level
    description: Of the hierarchical tasks.
    unit: percentunit
    queries:
      "{{task}} {{level}}": avg by (task, level) (patentd_level_map{task=~"$task", window="$window"})
  - title: First label right, by level
    unit: percentunit
    queries:
      "{{task}} {{level}}": avg by (task, level) (patentd_level_p_at_1{task=~"$task", window="$window"})
  - title: Sure steps
    description: The share of paths that have one, and the precision of the deepest.
    unit: percentunit
    queries:
      "{{task}} share": avg by (task) (patentd_sure_share{task=~"$task", window="$window"})
      "{{task}} precision": avg by (task) (patentd_sure_precision{task=~"$task", window="$window"})
  - title: Unit right
    unit: percentunit
    queries:
      "{{task}}": avg by (task) (patentd_unit_accuracy{task=~"$task", window="$window"})
Drop in quality, or drought of labels:
  - title: Drift level
    description: Mean average precision since ADWIN last saw a change. Only labels move it.
    unit: percentunit
    queries:
      "{{task}}": avg by (task) (patentd_drift_level{task=~"$task"})
  - title: Falls detected in the last hour
    queries:
      "{{task}}": sum by (task) (increase(patentd_drifts_total{task=~"$task", direction="down"}[1h]))
  - title: Time since the last label
    description: While this climbs, flat quality curves mean no news.
    unit: s
    queries:
      age: max(patentd_last_label_age_seconds)
Routing:
  - title: Rankings per second, by route
    queries:
      "{{task}} {{route}}": sum by (task, route) (rate(patentd_routed_total{task=~"$task"}[$__rate_interval]))
  - title: Share routed auto
    unit: percentunit
    queries:
      "{{task}}": avg by (task) (patentd_routing_auto_share{task=~"$task"})
  - title: Precision of the first label, by route
    description: Audits are a random sample of the confident patents, so they give the fair figure.
    unit: percentunit
    queries:
      "{{task}} {{route}}": avg by (task, route) (patentd_routing_precision{task=~"$task"})
      "{{task}} target": max by (task) (patentd_routing_target_precision{task=~"$task"})
  - title: Auto suspended
    description: 1 while patents go to review whatever their probability; `patentd status` says why.
    queries:
      "{{task}}": max by (task) (patentd_routing_suspended{task=~"$task"})
  - title: Share routed auto, live and recent
    unit: percentunit
    queries:
      "{{task}} {{window}}": avg by (task, window) (patentd_auto_share{task=~"$task"})
  - title: Precision of auto, live and recent
    unit: percentunit
    queries:
      "{{task}} {{window}}": avg by (task, window) (patentd_auto_precision{task=~"$task"})
      "{{task}} target": max by (task) (patentd_routing_target_precision{task=~"$task"})
Sections:
  - title: MAP by section
    type: bargauge
    unit: percentunit
    queries:
      "{{task}} {{section}}": avg by (task, section) (patentd_section_map{task=~"$task"})
  - title: First label right, by section
    type: bargauge
    unit: percentunit
    queries:
      "{{task}} {{section}}": avg by (task, section) (patentd_section_p_at_1{task=~"$task"})
Backlog:
  - title: Consumer lag and outbox
    queries:
      "{{instance}} {{topic}}": patentd_consumer_lag_records
      "{{instance}} outbox": patentd_outbox_messages
  - title: Input blocked by an open transaction
    description: How long one producer's transaction has held a topic up. The lag does not show it.
    unit: s
    queries:
      "{{topic}}": max by (topic) (patentd_input_blocked_seconds)
  - title: Records per second
    description: Every shard reads every record, so shards are not added up.
    queries:
      patents: max(rate(patentd_patents_total[$__rate_interval]))
      labels: max(rate(patentd_labels_total[$__rate_interval]))
  - title: Latency
    unit: s
    queries:
      prediction, median: histogram_quantile(0.5, sum by (le) (rate(patentd_prediction_latency_seconds_bucket[$__rate_interval])))
      prediction, p99: histogram_quantile(0.99, sum by (le) (rate(patentd_prediction_latency_seconds_bucket[$__rate_interval])))
      batch, p99: histogram_quantile(0.99, sum by (le) (rate(patentd_batch_duration_seconds_bucket[$__rate_interval])))
  - title: Waiting
    queries:
      patents for a label: max(patentd_patents_awaiting_labels)
      labels for a patent: max(patentd_labels_awaiting_patents)
  - title: Label delay
    unit: s
    queries:
      median: histogram_quantile(0.5, sum by (le) (rate(patentd_label_delay_seconds_bucket[1h])))
      p90: histogram_quantile(0.9, sum by (le) (rate(patentd_label_delay_seconds_bucket[1h])))
  - title: Dead letters in the last hour
    queries:
      "{{reason}}": max by (reason) (increase(patentd_dead_letters_total[1h]))
  - title: Labels in unknown schemes in the last hour
    queries:
      ignored: max(increase(patentd_ignored_schemes_total[1h]))
Repair:
  - title: Patents owed a repair
    description: Their corrected labels or erased text are still in the weights.
    queries:
      "{{instance}} owed": patentd_repairs_owed
      "{{instance}} erased": patentd_repairs_owed_erased
      "{{instance}} blocked": patentd_repairs_blocked
  - title: Age of the oldest
    unit: s
    queries:
      "{{instance}}": patentd_repair_oldest_age_seconds
  - title: Repair at work
    queries:
      "{{instance}} running": patentd_repair_running
      "{{instance}} failed": patentd_repair_failed
Health:
  - title: State
    description: 1 is good.
    queries:
      "{{instance}} up": up{job="patentd"}
      "{{instance}} ready": patentd_ready
      "{{instance}} healthy": patentd_healthy
      "{{instance}} learning": 1 - patentd_paused
  - title: Memory
    unit: bytes
    queries:
      "{{instance}} resident": process_resident_memory_bytes{job="patentd"}
      "{{instance}} models": sum by (instance) (patentd_model_bytes)
      "{{instance}} ceiling": patentd_memory_ceiling_bytes
  - title: Cores used by the main process
    queries:
      "{{instance}}": rate(process_cpu_seconds_total{job="patentd"}[$__rate_interval])
  - title: Snapshot age
    unit: s
    queries:
      "{{instance}}": patentd_snapshot_age_seconds
  - title: Free disk
    unit: bytes
    queries:
      "{{instance}}": patentd_state_free_bytes
  - title: Version
    type: stat
    queries:
      "{{instance}} {{version}}": patentd_build_info
