apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: wellworn-checkpoints
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
# Most drivers apply `fsGroup` to no ReadWriteMany volume, and a new one is root's. This gives it to the image's user.
# The other pods wait for that, and need no root themselves.
apiVersion: batch/v1
kind: Job
metadata:
  name: wellworn-checkpoints-owner
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      volumes:
        - name: checkpoints
          persistentVolumeClaim:
            claimName: wellworn-checkpoints
      containers:
        - name: chown
          image: busybox:1.37
          command: [chown, "10001:10001", /data]
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          volumeMounts:
            - name: checkpoints
              mountPath: /data
