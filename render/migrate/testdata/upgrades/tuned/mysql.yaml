# A web shop's database, for chart 6.14.
fullnameOverride: shop-db
image:
  registry: mirror.example.org
  pullPolicy: Always
  pullSecrets: [registry-login]
  debug: true
volumePermissions:
  enabled: true
serviceAccount:
  name: shop-db-runner
root:
  password: sample-root-pw
db:
  user: shop
  password: sample-shop-pw
  name: shop_prod
replication:
  password: sample-replica-pw
initdbScripts:
  reports.sql: |
    CREATE DATABASE IF NOT EXISTS reports;
master:
  nodeSelector:
    pool: databases
  securityContext:
    runAsUser: 2001
  resources:
    requests: {cpu: "1", memory: 3Gi}
  persistence:
    size: 60Gi
slave:
  replicas: 2
  persistence:
    size: 70Gi
service:
  port: 3307
  annotations:
    example.org/owner: shop
metrics:
  enabled: true
  resources:
    limits: {memory: 96Mi}
  serviceMonitor:
    enabled: true
    interval: 45s
    selector:
      release: monitoring
