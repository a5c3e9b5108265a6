apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: bakeoff-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: v1
kind: Service
metadata:
  name: bakeoff-coordinator
spec:
  selector:
    app.kubernetes.io/name: bakeoff
    app.kubernetes.io/component: coordinator
  # A short campaign can end before the first probe, and its workers still have to hear of it.
  publishNotReadyAddresses: true
  ports:
    - { name: grpc, port: 7070, targetPort: grpc }
    - { name: http, port: 8080, targetPort: http }
---
# A Job, because a campaign ends. A replacement pod resumes from the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: bakeoff-coordinator
spec:
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      # SIGTERM, as when someone deletes the pod.
      - action: Ignore
        onExitCodes: { operator: In, values: [143] }
      # A bad flag or campaign.
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: bakeoff
          args: [coordinator, /campaign/campaign.toml]
          env:
            - { name: BAKEOFF_DB, value: /data/results.db }
            - { name: BAKEOFF_LISTEN, value: "0.0.0.0:7070" }
            - { name: BAKEOFF_HTTP, value: "0.0.0.0:8080" }
            - { name: BAKEOFF_TOKEN_FILE, value: /secret/token }
            # A failed task is a stored result, which a restart would not change.
            - { name: BAKEOFF_ALLOW_FAILURES, value: "true" }
            - { name: BAKEOFF_LINGER, value: 30s }
            - { name: BAKEOFF_LOG_FORMAT, value: json }
          ports:
            - { name: grpc, containerPort: 7070 }
            - { name: http, containerPort: 8080 }
          # Reading a large file or resuming a large database comes before the first answer.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /data }
            - { name: campaign, mountPath: /campaign, readOnly: true }
            - { name: token, mountPath: /secret, readOnly: true }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: bakeoff-results }
        - name: campaign
          configMap: { name: bakeoff-campaign }
        - name: token
          secret: { secretName: bakeoff-token }
