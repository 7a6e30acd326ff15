# The repository's config.yaml lists every setting.
state: /var/lib/patentd/state
kafka:
  bootstrap_servers: [kafka:9092]
http:
  host: 0.0.0.0
memory:
  ceiling_mb: 1200 # raise the container's memory with it
log:
  format: json
