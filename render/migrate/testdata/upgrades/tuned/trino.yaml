image:
  repository: registry.example.org/data/trino
  tag: '431'
  pullPolicy: Always
imagePullSecrets:
- name: registry-login
server:
  workers: 5
  node:
    environment: analytics
  log:
    trino:
      level: WARN
  config:
    query:
      maxMemory: 40GB
      maxMemoryPerNode: 9GB
    memory:
      heapHeadroomPerNode: 3GB
  autoscaling:
    enabled: true
    maxReplicas: 12
additionalConfigProperties:
- query.max-run-time=2h
additionalCatalogs:
  lake: |
    connector.name=hive
    hive.metastore.uri=thrift://metastore.example.org:9083
env:
- name: AWS_REGION
  value: eu-west-1
service:
  port: 8085
serviceAccount:
  create: true
  name: trino-queries
coordinator:
  jvm:
    maxHeapSize: 14G
  resources:
    requests:
      cpu: 2
      memory: 16Gi
worker:
  jvm:
    maxHeapSize: 20G
  resources:
    requests:
      cpu: 4
      memory: 24Gi
nodeSelector:
  pool: analytics
tolerations:
- key: dedicated
  operator: Equal
  value: queries
  effect: NoSchedule
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - key: topology.kubernetes.io/zone
          operator: In
          values:
          - eu-west-1a
