# An order pipeline's Kafka, for chart 22.1.
fullnameOverride: orders-kafka
clusterDomain: corp.internal
commonLabels:
  team: streaming
image:
  pullPolicy: Always
  pullSecrets: [registry-login]
replicaCount: 5
heapOpts: -Xmx3g -Xms3g
logRetentionHours: 72
numPartitions: 6
auth:
  clientProtocol: sasl
  sasl:
    jaas:
      clientUsers: [orders, billing]
      clientPasswords: [sample-orders-pw, sample-billing-pw]
extraEnvVars:
  - {name: TZ, value: Europe/Lisbon}
resources:
  requests: {cpu: 750m, memory: 4Gi}
nodeSelector:
  pool: streaming
tolerations:
  - {key: dedicated, operator: Equal, value: kafka, effect: NoSchedule}
persistence:
  size: 150Gi
  storageClass: fast-ssd
pdb:
  create: true
service:
  annotations:
    example.org/owner: streaming
externalAccess:
  enabled: true
  service:
    type: NodePort
    nodePorts: [31090, 31091, 31092, 31093, 31094]
    domain: kafka.example.org
serviceAccount:
  annotations:
    example.org/role: kafka-broker
metrics:
  kafka:
    enabled: true
  jmx:
    enabled: true
  serviceMonitor:
    enabled: true
    interval: 45s
    labels:
      release: monitoring
