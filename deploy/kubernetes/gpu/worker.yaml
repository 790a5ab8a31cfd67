apiVersion: apps/v1
kind: Deployment
metadata:
  name: wellworn-worker
spec:
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: worker
          image: wellworn-cuda:0.2.0
          env:
            - name: WELLWORN_DEVICE
              value: cuda
          resources:
            requests:
              nvidia.com/gpu: "1"
            limits:
              nvidia.com/gpu: "1"
