# `kubectl cp` needs a running pod with `tar`, which bakeoff's image lacks. After the campaign:
#
#   kubectl apply -f fetch.yaml && kubectl wait --for=condition=Ready pod/bakeoff-fetch
#   kubectl cp bakeoff-fetch:/data results && kubectl delete -f fetch.yaml
apiVersion: v1
kind: Pod
metadata:
  name: bakeoff-fetch
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: fetch
      image: busybox:stable
      command: [sleep, "3600"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: results, mountPath: /data, readOnly: true }
  volumes:
    - name: results
      persistentVolumeClaim: { claimName: bakeoff-results }
