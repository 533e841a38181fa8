# How many pods to run.
replicaCount: 1
image: example.com/web:1
memory: 64Mi
queue:
  enabled: false
  depth: 10
