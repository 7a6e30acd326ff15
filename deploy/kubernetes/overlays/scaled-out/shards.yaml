# Each pod is one shard, with a volume of its own. The pod-index label needs Kubernetes 1.28.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: patentd
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: patentd
          env:
            - name: PATENTD_SHARD__COUNT
              value: "2" # the same as replicas
            - name: PATENTD_SHARD__INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: PATENTD_KAFKA__USE_FEATURIZED
              value: "true"
