global:
  storageClass: fast-ssd
shards: 1
replicaCount: 2
auth:
  username: analyst
  password: example-db-password
logLevel: warning
resources:
  requests:
    cpu: 2
    memory: 8Gi
nodeSelector:
  pool: warehouse
tolerations:
- key: dedicated
  operator: Exists
persistence:
  size: 200Gi
extraEnvVars:
- name: TZ
  value: Europe/Lisbon
initdbScripts:
  create.sh: |
    #!/bin/bash
    echo ready
extraOverrides: <clickhouse><max_concurrent_queries>250</max_concurrent_queries></clickhouse>
usersExtraOverridesSecret: warehouse-users
externalAccess:
  enabled: true
  service:
    annotations:
      example.org/balancer: internal
    loadBalancerSourceRanges:
    - 10.20.0.0/16
volumePermissions:
  enabled: true
  resources:
    requests:
      cpu: 30m
      memory: 48Mi
metrics:
  enabled: true
  serviceMonitor:
    enabled: true
    interval: 45s
zookeeper:
  replicaCount: 5
