global:
  storageClass: fast-ssd
clickhouse:
  enabled: false
externalClickhouse:
  host: clickhouse.example.org
  user: signoz
  password: sample-db-phrase
  cluster: telemetry
otelCollector:
  replicaCount: 3
  resources:
    requests:
      cpu: 700m
      memory: 1500Mi
  service:
    type: LoadBalancer
  nodeSelector:
    pool: ingest
  config:
    processors:
      batch:
        send_batch_size: 20000
  additionalEnvs:
    GOMEMLIMIT: 1200MiB
schemaMigrator:
  enableReplication: true
queryService:
  resources:
    requests:
      cpu: 400m
      memory: 900Mi
  persistence:
    size: 4Gi
  nodeSelector:
    pool: observability
  serviceAccount:
    annotations:
      workload-identity: signoz-query
  additionalEnvs:
    SIGNOZ_JWT_SECRET: sample-jwt-phrase
frontend:
  ingress:
    enabled: true
    className: nginx
    hosts:
    - host: signoz.example.org
      paths:
      - path: /
        pathType: Prefix
        port: 3301
    tls:
    - secretName: signoz-tls
      hosts:
      - signoz.example.org
  replicaCount: 2
alertmanager:
  persistence:
    size: 300Mi
