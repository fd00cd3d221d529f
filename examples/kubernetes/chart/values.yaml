# The image that you have built from the Containerfile.
image: localhost/rackfit:2.0.0
imagePullSecrets: []

# Until this is true, the controller only reports, may write nothing, and no pod is gated.
apply: false

# Gates the pods that have the label rackfit/managed=true, or whose namespace has it. It needs
# Kubernetes 1.34, with the feature MutatingAdmissionPolicy. Without it, write the gate in the pods.
admissionPolicy: true

# More flags, such as --max-moves=4.
flags: []

metrics:
  address: 127.0.0.1 # 0.0.0.0 lets Prometheus reach it.
  port: 9472

maintenance:
  name: "" # A new name empties every rack in turn.
  atOnce: 1
  hook: "" # A script, which is given the rack and its nodes.

resources:
  requests: {cpu: 500m, memory: 512Mi}

# Where the controller's own pods run. Keep them off the GPU nodes.
nodeSelector: {}
tolerations: []
affinity: {}
