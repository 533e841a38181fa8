# Long-term metrics storage, for chart 0.11.
clusterDomainSuffix: corp.internal
license:
  key: sample-licence-not-real
rbac:
  extraLabels:
    team: observability
serviceAccount:
  extraLabels:
    owner: metrics
vmselect:
  replicaCount: 3
  extraArgs:
    search.maxQueryDuration: 90s
  resources:
    limits: {memory: 2Gi}
  statefulSet:
    enabled: true
    service:
      annotations:
        example.org/owner: observability
      labels:
        tier: query
  ingress:
    enabled: true
    ingressClassName: nginx
    hosts:
      - {name: metrics.example.org, path: /select, port: http}
  serviceMonitor:
    enabled: true
vminsert:
  replicaCount: 4
  extraArgs:
    replicationFactor: "2"
  podDisruptionBudget:
    enabled: true
    maxUnavailable: 1
vmstorage:
  replicaCount: 3
  retentionPeriod: 13
  nodeSelector:
    pool: storage
  persistentVolume:
    size: 200Gi
    storageClass: fast-ssd
  vmbackupmanager:
    enable: true
    destination: s3://example-metrics-backups
    readinessProbe:
      initialDelaySeconds: 25
    livenessProbe:
      failureThreshold: 20
