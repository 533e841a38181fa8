replicaCount: 2
priorityClassName: platform-high
resources:
  requests:
    cpu: 50m
    memory: 96Mi
nodeSelector:
  pool: platform
podAnnotations:
  example.org/team: security
metrics:
  mode: simple
logging:
  encoding: json
api:
  logging: true
reportFilter:
  namespaces:
    exclude:
    - kube-system
global:
  basicAuth:
    secretRef: reporter-login
ui:
  enabled: true
  displayMode: dark
  clusterName: Staging
  refreshInterval: 30000
  ingress:
    enabled: true
    className: nginx
    hosts:
    - host: policies.example.org
      paths:
      - path: /
        pathType: Prefix
kyvernoPlugin:
  enabled: true
  resources:
    requests:
      cpu: 20m
      memory: 72Mi
monitoring:
  enabled: true
  serviceMonitor:
    labels:
      release: metrics-stack
target:
  loki:
    host: http://loki.example.org:3100
    customLabels:
      cluster: staging-eu
  slack:
    webhook: https://hooks.example.org/services/policies
    minimumPriority: critical
  webhook:
    host: https://audit.example.org/results
  s3:
    bucket: policy-results
    accessKeyID: example-access-id
