# Three nodes, for Kubernetes 1.28 or later. Clients in the cluster start from reprise:9092.
# Build the image with the Dockerfile beside this file, and name your registry below.
apiVersion: v1
kind: Service
metadata:
  name: reprise
spec:
  selector:
    app.kubernetes.io/name: reprise
  ports:
    - name: kafka
      port: 9092
---
apiVersion: v1
kind: Service
metadata:
  name: reprise-nodes
spec:
  clusterIP: None
  # Nodes must find each other in order to become ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: reprise
  ports:
    - name: kafka
      port: 9092
    - name: controller
      port: 9093
    - name: http
      port: 9644
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reprise
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: reprise
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: reprise
spec:
  serviceName: reprise-nodes
  replicas: 3
  # No voter is ready until all three have started.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: reprise
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reprise
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9644"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The longest that a pod waits for the one before it to catch up.
      terminationGracePeriodSeconds: 600
      securityContext:
        runAsNonRoot: true
        runAsUser: 9092
        runAsGroup: 9092
        fsGroup: 9092
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: reprise
      containers:
        - name: reprise
          image: reprise:0.1.0
          # The first three pods vote. Any more are brokers only.
          command:
            - /bin/sh
            - -c
            - |
              if [ "$KAFKA_NODE_ID" -lt 3 ]; then
                exec reprise serve --set listeners=PLAINTEXT://:9092,CONTROLLER://:9093
              fi
              exec reprise serve --set listeners=PLAINTEXT://:9092 --set process.roles=broker
          env:
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: KAFKA_NODE_ID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: KAFKA_ADVERTISED_LISTENERS
              value: PLAINTEXT://$(POD).reprise-nodes.$(NAMESPACE).svc:9092
            - name: KAFKA_CONTROLLER_QUORUM_VOTERS
              value: 0@reprise-0.reprise-nodes:9093,1@reprise-1.reprise-nodes:9093,2@reprise-2.reprise-nodes:9093
            - name: KAFKA_LOGGING_FORMAT
              value: json
          ports:
            - name: kafka
              containerPort: 9092
            - name: controller
              containerPort: 9093
            - name: http
              containerPort: 9644
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            preStop:
              exec:
                # A node that is not ready serves nobody, and need not wait.
                command:
                  - /bin/sh
                  - -c
                  - |
                    says() { curl --fail --silent --max-time 10 "http://127.0.0.1:9644/health/$1"; }
                    while says ready && ! says safe-to-stop; do sleep 2; done
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/reprise
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
