# A service mesh in one data centre, for chart 0.49.
global:
  name: consul
  datacenter: lisbon
  logJSON: true
  imageEnvoy: mirror.example.org/envoyproxy/envoy:v1.23.10
  gossipEncryption:
    secretName: consul-gossip
    secretKey: key
  tls:
    enabled: true
  acls:
    manageSystemACLs: true
  consulSidecarContainer:
    resources:
      limits:
        memory: 80Mi
server:
  replicas: 5
  storage: 30Gi
  storageClass: fast-ssd
  resources:
    limits:
      memory: 900Mi
client:
  snapshotAgent:
    enabled: true
    replicas: 3
    interval: 30m
    configSecret:
      secretName: consul-snapshots
      secretKey: agent.json
    resources:
      limits:
        memory: 120Mi
ui:
  service:
    type: NodePort
syncCatalog:
  enabled: true
  toK8S: false
connectInject:
  enabled: true
  default: true
  replicas: 3
controller:
  enabled: true
  replicas: 2
