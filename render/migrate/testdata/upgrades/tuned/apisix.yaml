global:
  imagePullSecrets:
  - registry-login
fullnameOverride: edge-gateway
serviceAccount:
  create: true
  name: edge-gateway-runner
rbac:
  create: true
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 0
extraVolumes:
- name: geo-data
  configMap:
    name: geo-data
extraVolumeMounts:
- name: geo-data
  mountPath: /opt/geo
autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 9
  targetCPUUtilizationPercentage: 65
apisix:
  enableIPv6: false
  enableServerTokens: false
  image:
    repository: registry.example.org/edge/apisix
  resources:
    requests:
      cpu: 500m
      memory: 512Mi
  nodeSelector:
    pool: edge
  httpRouter: radixtree_uri
gateway:
  type: LoadBalancer
  externalTrafficPolicy: Local
  tls:
    enabled: true
admin:
  credentials:
    admin: example-admin-key
  allow:
    ipList:
    - 10.20.0.0/16
logs:
  errorLogLevel: error
serviceMonitor:
  enabled: true
etcd:
  enabled: false
  host:
  - http://etcd.example.org:2379
  prefix: /edge
  timeout: 45
