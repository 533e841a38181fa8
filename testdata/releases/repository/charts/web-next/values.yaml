# How many pods to run.
replicas: 1
image: example.com/web:1
memory: 96Mi
queue:
  enabled: false
  depth: 10
