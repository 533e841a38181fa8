# Each setting of .helm-tweak.yaml changes what is found here.
memory: __MEMORY__
replicaCount: 2
replicaCount: 3
pipeline:
  stage: deploy
stray: true
queue:
  enabled: true
  depth: 1000
