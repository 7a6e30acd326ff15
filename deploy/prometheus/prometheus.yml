global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # The alerts and the dashboard select this job by name.
  - job_name: patentd
    static_configs:
      - targets: ["patentd:9464"]
