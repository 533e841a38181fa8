replicas: 1
image:
  repository: community/store
  tag: "16.2"
auth:
  user: store
  # Made at random if empty.
  password: ""
service:
  type: ClusterIP
  port: 5432
preset: medium
resources: {}
podManagementPolicy: OrderedReady
settings:
  max_connections: 100
  fsync: "on"
persistence:
  enabled: true
  size: 1Gi
  accessModes:
    - ReadWriteOnce
