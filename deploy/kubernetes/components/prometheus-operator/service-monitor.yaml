apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: patentd
spec:
  # The alerts and the dashboard select job="patentd".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: patentd
  endpoints:
    - port: http
      interval: 15s
      relabelings:
        # A pod keeps its name across restarts, but not its address.
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
