useStore: true
replicas: 2
debug: false
tag: v1
region: eu
motd: hello
alerts: ""
sizeLimit: 1Gi
server:
  host: example.com
grafana.ini:
  level: info
auth:
  password: ""
  seed: ""
login: '{"user": "%s"}'
user: admin
strategy:
  type: RollingUpdate
  rollingUpdate: {maxSurge: 1}
ports:
  - {name: http, containerPort: 80}
  - {name: admin, containerPort: 81}
targetPort: http
budget: false
widget: {}
env: {}
configName: app
lookup: ""
shards: 0
peers: []
registry: example.com
mirror: ""
archive: false
archiveConfig: 'bucket={{ required "name a bucket" .Values.bucket }}'
bucket: ""
encoded: {}
vault: {}
external: false
account: app
