nats:
  image: {tag: 2.9.22-alpine, pullPolicy: Always}
  serverNamePrefix: east-
  client: {port: 4333}
  resources: {limits: {memory: 700Mi}}
  limits: {maxPayload: 4MB}
  jetstream:
    enabled: true
    memStorage: {size: 3Gi}
    fileStorage: {size: 25Gi, storageClassName: fast}
cluster: {enabled: true, replicas: 5}
leafnodes: {enabled: true, port: 7433}
imagePullSecrets: [{name: mirror}]
nodeSelector: {pool: bus}
priorityClassName: high
natsbox: {enabled: false}
exporter: {image: {tag: 0.12.9}}
reloader: {image: {tag: 0.11.9}}
