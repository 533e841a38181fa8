---
# A file in files/profiles, whose values lie between these defaults and yours.
profile: ""

# The templates lift these keys to the top, under the profile and your own.
# Set `replicas`, not `_defaults.replicas`.
_defaults:
  replicas: 1
  workers: 4
  logFormat: text
  resources:
    requests:
      cpu: 50m
      memory: 64Mi

image:
    repository: registry.example.com/ops/archiver
    tag: null
    pullPolicy: IfNotPresent

# Older name of storage.bucket.
bucket: ""

storage:
  provider: s3 # s3, gcs or file
  bucket: archives
  prefix: ''
  partSize: 16777216
  options: {}
    # region: eu-west-1

leaderElection: &timing
  enabled: true
  renew: 10s
  retry: 2s
lock:
  <<: *timing
  retry: 5s

featureGates:
  - name: Snapshots
    enabled: true
  - name: Deduplication
    enabled: false

# Each becomes a Schedule.
schedules:
  nightly:
    enabled: true
    cron: "0 3 * * *"
    keep: 7
    compression: zstd
  weekly:
    enabled: false
    cron: "0 4 * * 0"
    keep: 4
    compression: gzip

reports:
  enabled: false
  schedule: "@daily"
  concurrencyPolicy: Forbid
  greeting: >-
    These archives were made
    in the last day.

dashboards:
  enabled: true
  label: dashboard

persistence:
  enabled: false
  size: 5Gi
  accessMode: ReadWriteOnce
  storageClass: ""

env: {}
podLabels: {}
# Merged over the finished pod spec.
podSpecPatch: {}
