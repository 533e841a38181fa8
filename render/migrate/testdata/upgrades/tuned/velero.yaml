# Nightly cluster backups, for chart 3.2.
image:
  repository: mirror.example.org/velero/velero
initContainers:
  - name: velero-plugin-for-aws
    image: mirror.example.org/velero/velero-plugin-for-aws:v1.7.0
    volumeMounts:
      - {mountPath: /target, name: plugins}
priorityClassName: backups
nodeSelector:
  pool: system
resources:
  limits:
    memory: 1500Mi
configuration:
  provider: aws
  backupStorageLocation:
    name: offsite
    bucket: example-cluster-backups
    prefix: prod
    default: true
    config:
      region: eu-west-1
  volumeSnapshotLocation:
    name: disks
    config:
      region: eu-west-2
  logLevel: warning
  features: EnableCSI
  defaultBackupTTL: 240h
credentials:
  existingSecret: backup-bucket-login
serviceAccount:
  server:
    annotations:
      example.org/role: backup-writer
deployNodeAgent: true
nodeAgent:
  privileged: true
  tolerations:
    - {operator: Exists}
metrics:
  scrapeInterval: 45s
  serviceMonitor:
    enabled: true
    autodetect: false
schedules:
  nightly:
    schedule: 15 2 * * *
    template:
      ttl: 168h
      includedNamespaces: [shop, billing]
