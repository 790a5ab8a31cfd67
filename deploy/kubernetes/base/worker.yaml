# A worker needs no probe: if it hangs, its lease runs out and another resumes the task.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wellworn-worker
spec:
  replicas: 1
  # A new pod could wait for ever for the GPU that the old one holds.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      # Kubernetes would otherwise set WELLWORN_* variables of its own, after the Service's name.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: checkpoints
          persistentVolumeClaim:
            claimName: wellworn-checkpoints
        - name: tmp
          emptyDir: {}
      containers:
        - name: worker
          image: wellworn:0.2.0
          args: [worker]
          # One process out of memory ends the whole container, so these and the memory limit change together.
          env:
            - name: WELLWORN_JOB_CONCURRENCY
              value: "2"
          envFrom:
            - secretRef:
                name: wellworn
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: checkpoints
              mountPath: /data
            - name: tmp
              mountPath: /tmp
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 8Gi
