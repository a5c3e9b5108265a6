# With no `completions` this is a work queue: pods are replaced until one of them exits 0, which a
# worker does only when the campaign is done.
apiVersion: batch/v1
kind: Job
metadata:
  name: bakeoff-workers
spec:
  parallelism: 4
  backoffLimit: 20
  podFailurePolicy:
    rules:
      # Losing a spot node, or being evicted, does not count against the limit.
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      # Nor does SIGTERM, or running out of memory: the coordinator gives up on a task that keeps
      # killing its workers, and the other tasks still need them.
      - action: Ignore
        onExitCodes: { operator: In, values: [137, 143] }
      # A bad flag.
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      restartPolicy: Never
      # A worker gives its running tasks five seconds, then hands back the rest.
      terminationGracePeriodSeconds: 15
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The taints that Azure and Google put on spot nodes; add your own.
      tolerations:
        - { key: kubernetes.azure.com/scalesetpriority, operator: Exists, effect: NoSchedule }
        - { key: cloud.google.com/gke-spot, operator: Exists, effect: NoSchedule }
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: bakeoff
          args: [worker]
          env:
            - { name: BAKEOFF_CONNECT, value: "http://bakeoff-coordinator:7070" }
            - { name: BAKEOFF_TOKEN_FILE, value: /secret/token }
            - { name: BAKEOFF_LOG_FORMAT, value: json }
          # The CPU limit is also the number of tasks that a worker runs at once.
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: token, mountPath: /secret, readOnly: true }
      volumes:
        - name: token
          secret: { secretName: bakeoff-token }
