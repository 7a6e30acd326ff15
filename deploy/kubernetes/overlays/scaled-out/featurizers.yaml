# Featurizers keep no state and serve no HTTP, so they have neither a volume claim nor probes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: patentd-featurize
spec:
  # Replicas beyond the partitions of the patents topic stand idle.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: patentd
      app.kubernetes.io/component: featurizer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: patentd
        app.kubernetes.io/component: featurizer
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: patentd
          image: patentd:0.3.0
          # The learners' own settings: they ignore terms that were made under other ones.
          args: [featurize, --config, /etc/patentd/config.yaml]
          env:
            - {name: HF_HOME, value: /tmp/models}
            - name: PATENTD_KAFKA__SASL__PASSWORD
              valueFrom:
                secretKeyRef: {name: patentd, key: kafka-password, optional: true}
          resources:
            # With room for an encoder. Without one, 512Mi is enough.
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/patentd, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: patentd}}
        - {name: tmp, emptyDir: {}}
