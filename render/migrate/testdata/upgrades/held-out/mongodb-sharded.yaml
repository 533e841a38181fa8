image:
  registry: registry.example.org
fullnameOverride: orders-db
shards: 3
common:
  mongodbEnableNumactl: true
service:
  type: NodePort
  port: 27117
  nodePort: 30117
configsvr:
  persistence:
    size: 12Gi
  resources:
    requests:
      cpu: 300m
      memory: 1Gi
  replicas: 3
mongos:
  resources:
    requests:
      cpu: 600m
      memory: 2Gi
  podAnnotations:
    team: orders
  replicas: 2
shardsvr:
  persistence:
    size: 150Gi
    storageClass: fast-ssd
  dataNode:
    nodeSelector:
      pool: databases
    mongodbExtraFlags:
    - --wiredTigerCacheSizeGB=4
    replicas: 4
    pdb:
      enabled: true
metrics:
  enabled: true
  containerPort: 9316
volumePermissions:
  enabled: true
mongodbRootPassword: sample-root-phrase
replicaSetKey: samplereplicaphrase
securityContext:
  fsGroup: 2002
readinessProbe:
  initialDelaySeconds: 95
