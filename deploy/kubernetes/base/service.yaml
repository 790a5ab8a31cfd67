apiVersion: apps/v1
kind: Deployment
metadata:
  name: wellworn-service
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/component: service
  template:
    metadata:
      labels:
        app.kubernetes.io/component: service
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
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
        - name: service
          image: wellworn:0.2.0
          args: [serve, --host, 0.0.0.0]
          env:
            # One process out of memory ends the whole container, so these and the memory limit change together.
            - name: WELLWORN_PROCESSES
              value: "2"
            - name: WELLWORN_MAX_LONG_SOLVES
              value: "6"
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
          ports:
            - name: http
              containerPort: 8000
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 8Gi
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Goes on accepting requests until the pod has left the Service's endpoints.
            preStop:
              exec:
                command: [sleep, "5"]
---
apiVersion: v1
kind: Service
metadata:
  name: wellworn
spec:
  selector:
    app.kubernetes.io/component: service
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wellworn-service
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: service
