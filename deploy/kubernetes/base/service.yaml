apiVersion: v1
kind: Service
metadata:
  name: patentd
  labels:
    app.kubernetes.io/name: patentd
spec:
  # Shards hold different models, so each pod is addressed by name and none is balanced over.
  clusterIP: None
  # Metrics matter most while a pod is not ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: patentd
    app.kubernetes.io/component: learner
  ports:
    - {name: http, port: 9464, targetPort: http}
