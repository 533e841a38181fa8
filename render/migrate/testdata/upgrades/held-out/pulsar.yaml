clusterName: events-west
affinity:
  anti_affinity: false
zookeeper:
  replicaCount: 5
  volumes:
    data:
      size: 30Gi
bookkeeper:
  replicaCount: 6
  volumes:
    journal:
      size: 25Gi
    ledgers:
      size: 200Gi
  resources:
    requests:
      cpu: 2
      memory: 6Gi
broker:
  replicaCount: 4
  configData:
    managedLedgerDefaultEnsembleSize: '3'
  nodeSelector:
    pool: brokers
  extreEnvs:
  - name: OFFLOAD_REGION
    value: eu-west-1
proxy:
  replicaCount: 2
  service:
    annotations:
      lb-scheme: internal
  extreEnvs:
  - name: PROXY_ZONE
    value: public-edge
  ports:
    http: 8088
images:
  broker:
    repository: registry.example.org/data/pulsar-all
    tag: 2.10.2
auth:
  superUsers:
    client: cluster-operator
  authorization:
    enabled: true
  authentication:
    enabled: true
components:
  pulsar_manager: true
pulsar_manager:
  admin:
    user: console-admin
    password: sample-console-phrase
grafana:
  admin:
    password: sample-dash-phrase
prometheus:
  volumes:
    data:
      size: 40Gi
