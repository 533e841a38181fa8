# Tracing for a staging cluster, in one pod, for chart 3.4.
fullnameOverride: tracing
storage:
  type: elasticsearch
  elasticsearch:
    host: search.example.org
    port: 9243
    scheme: https
agent:
  enabled: false
collector:
  enabled: false
query:
  enabled: false
allInOne:
  enabled: true
  image:
    registry: mirror.example.org
    pullSecrets: [registry-login]
  extraEnv:
    - {name: GOMEMLIMIT, value: 900MiB}
  resources:
    limits: {memory: 1Gi}
  nodeSelector:
    pool: observability
  ingress:
    enabled: true
    ingressClassName: nginx
    hosts: [traces.example.org]
esIndexCleaner:
  enabled: true
  numberOfDays: 12
  schedule: 20 3 * * *
  successfulJobsHistoryLimit: 1
  nodeSelector:
    pool: batch
  resources:
    limits: {memory: 150Mi}
spark:
  enabled: true
  schedule: 40 4 * * *
  resources:
    limits: {memory: 3Gi}
extraObjects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: tracing-notes}
    data: {owner: observability}
