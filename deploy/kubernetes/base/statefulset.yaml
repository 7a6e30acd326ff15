apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: patentd
spec:
  serviceName: patentd
  # A state has one writer. For more pods, use the scaled-out overlay.
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: patentd
      app.kubernetes.io/component: learner
  template:
    metadata:
      labels:
        app.kubernetes.io/name: patentd
        app.kubernetes.io/component: learner
    spec:
      # A Service's variables would start with PATENTD_, as settings do.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: patentd
          image: patentd:0.3.0
          args: [run, --config, /etc/patentd/config.yaml]
          env:
            - name: PATENTD_HTTP__TOKEN
              valueFrom:
                secretKeyRef: {name: patentd, key: http-token, optional: true}
            - name: PATENTD_KAFKA__SASL__PASSWORD
              valueFrom:
                secretKeyRef: {name: patentd, key: kafka-password, optional: true}
          ports:
            - {name: http, containerPort: 9464}
          # Only readiness depends on Kafka: a restart would not bring a broker back.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            # The daemon and a repair may each reach the ceiling. An encoder adds its own process.
            requests: {cpu: "1", memory: 3072Mi}
            # The rest is for an encoder, a snapshot's forked process and the index's page cache.
            limits: {memory: 6Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/patentd}
            - {name: config, mountPath: /etc/patentd, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: patentd}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
