# Three servers on your own MySQL and ZooKeeper. Set the image and LEAFMINT_ZOOKEEPER. Then create the Secret
# "leafmint" and run `leafmint init` once, as docs/containers.md shows.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: leafmint
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: leafmint }
  template:
    metadata:
      labels: { app: leafmint }
    spec:
      automountServiceAccountToken: false
      # The links of a Service named leafmint would be LEAFMINT_* variables.
      enableServiceLinks: false
      # The drain delay, and up to 10 s to finish calls and give the worker ID back.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: leafmint }
      containers:
        - name: leafmint
          image: leafmint:0.2.0
          args: [serve]
          env:
            - { name: LEAFMINT_MYSQL_FILE, value: /run/secrets/leafmint/mysql }
            - { name: LEAFMINT_ZOOKEEPER, value: "zk-0.zk:2181,zk-1.zk:2181,zk-2.zk:2181" }
            - { name: LEAFMINT_ADMIN_TOKEN_FILE, value: /run/secrets/leafmint/admin-tokens }
            - { name: LEAFMINT_CLIENT_TOKEN_FILE, value: /run/secrets/leafmint/client-tokens }
            - { name: LEAFMINT_DRAIN_DELAY, value: 10s }
            - { name: LEAFMINT_MAX_CONNECTION_AGE, value: 5m }
          ports:
            - { name: grpc, containerPort: 7410 }
            - { name: http, containerPort: 7411 }
          # The kubelet's gRPC probes cannot speak TLS. With TLS on, use exec probes: see docs/containers.md.
          startupProbe:
            grpc: { port: 7410, service: liveness }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            grpc: { port: 7410, service: readiness }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # It ignores the stores: a restart would only throw away the stock that rides out their absence.
          livenessProbe:
            grpc: { port: 7410, service: liveness }
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/leafmint, readOnly: true }
      volumes:
        - name: secrets
          secret: { secretName: leafmint, defaultMode: 288 } # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: leafmint
spec:
  selector: { app: leafmint }
  ports:
    - { name: grpc, port: 7410, targetPort: grpc }
    - { name: http, port: 7411, targetPort: http }
---
# Its name resolves to every ready server, so that a gRPC client spreads its calls over all of them.
apiVersion: v1
kind: Service
metadata:
  name: leafmint-headless
spec:
  clusterIP: None
  selector: { app: leafmint }
  ports:
    - { name: grpc, port: 7410, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: leafmint
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: leafmint }
