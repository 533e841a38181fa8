# Policy enforcement for a shared cluster, for chart 2.7.
fullnameOverride: policy
customLabels:
  team: platform
installCRDs: false
replicaCount: 3
priorityClassName: cluster-critical
resources:
  limits:
    memory: 1536Mi
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
podAnnotations:
  example.org/scrape-logs: "yes"
envVars:
  - {name: NO_PROXY, value: .example.org}
resourceFiltersExcludeNamespaces: [kube-public]
existingImagePullSecrets: [registry-login]
config:
  generateSuccessEvents: true
  annotations:
    example.org/owner: platform
  excludeUsername: [ci-deployer]
  webhooks:
    - namespaceSelector:
        matchExpressions:
          - {key: policy.example.org/skip, operator: DoesNotExist}
  metricsConfig:
    namespaces:
      exclude: [scratch]
serviceMonitor:
  enabled: true
  additionalLabels:
    release: monitoring
webhooksCleanup:
  enable: true
grafana:
  enabled: true
  namespace: dashboards
  annotations:
    grafana_folder: Policies
cleanupController:
  replicas: 2
  priorityClassName: housekeeping
  nodeSelector:
    pool: system
  resources:
    limits:
      memory: 200Mi
  logging:
    format: json
