apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 32
  completions: 32
  completionMode: Indexed
  template:
    metadata:
      labels: {rackfit/managed: "true"}
      annotations:
        kueue.x-k8s.io/podset-slice-required-topology: nvidia.com/gpu.clique
        kueue.x-k8s.io/podset-slice-size: "16"
        rackfit/spares: "1"
    spec:
      restartPolicy: Never
      containers:
        - name: worker
          image: trainer
          resources: {limits: {nvidia.com/gpu: 4}}
