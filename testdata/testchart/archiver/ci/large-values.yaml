profile: large
workers: 32
bucket: old-name
env:
  GOMAXPROCS: 4
podSpecPatch:
  priorityClassName: batch
schedules:
  weekly: {enabled: true}
reports: {enabled: true}
persistence: {enabled: true, storageClass: fast}
