user:
  email: ops@example.org
  password: example-admin-password
system:
  url: https://errors.example.org
  adminEmail: alerts@example.org
mail:
  backend: smtp
  host: smtp.example.org
  from: errors@example.org
ingress:
  enabled: true
  hostname: errors.example.org
filestore:
  filesystem:
    persistence:
      size: 50Gi
relay:
  replicas: 2
sentry:
  web:
    replicas: 3
  worker:
    replicas: 5
    concurrency: 6
  cleanup:
    days: 45
  ingestConsumer:
    replicas: 4
    resources:
      requests:
        cpu: 300m
        memory: 700Mi
    nodeSelector:
      pool: ingest
    tolerations:
    - key: ingest-only
      operator: Exists
    concurrency: 3
    maxBatchSize: 250
  ingestMetricsConsumerPerf:
    resources:
      requests:
        cpu: 150m
        memory: 450Mi
snuba:
  api:
    replicas: 2
postgresql:
  enabled: false
externalPostgresql:
  host: db.example.org
  password: example-db-password
