proxy:
  secretToken: "0000000000000000000000000000000000000000000000000000000000000abc"
  service: {type: ClusterIP}
hub:
  fsGid: 1200
  baseUrl: /lab/
  resources: {requests: {cpu: 300m}}
  extraEnv: {TEAM: data}
  db: {pvc: {storage: 3Gi}}
rbac: {enabled: false}
singleuser:
  defaultUrl: /tree
  memory: {limit: 2G}
  storage: {capacity: 7Gi}
scheduling:
  userScheduler: {replicas: 3}
cull: {timeout: 1800}
ingress: {enabled: true, hosts: [hub.example.org]}
