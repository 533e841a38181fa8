image:
  repository: registry.example.org/aws/node-termination-handler
fullnameOverride: spot-handler
serviceAccount:
  name: spot-handler-runner
enableScheduledEventDraining: true
enableRebalanceMonitoring: true
taintNode: true
jsonLogging: true
logLevel: debug
nodeTerminationGracePeriod: 100
webhookURL: https://hooks.example.org/spot
emitKubernetesEvents: true
enablePrometheusServer: true
podMonitor:
  create: true
podAnnotations:
  team: platform
enableProbesServer: true
resources:
  requests:
    cpu: 70m
    memory: 96Mi
nodeSelector:
  lifecycle: spot
tolerations:
- key: spot-only
  operator: Exists
  effect: NoSchedule
priorityClassName: node-agents
securityContext:
  runAsUserID: 2100
  runAsGroupID: 2200
gracePeriod: 45
probesServerPort: 8181
probesServerEndpoint: /alive
extraEnv:
  HTTPS_PROXY: http://proxy.example.org:3128
