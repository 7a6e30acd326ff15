apiVersion: 1
providers:
  - name: patentd
    type: file
    options:
      path: /etc/grafana/dashboards
