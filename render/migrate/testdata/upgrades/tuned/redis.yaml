# A cache with replicas, for chart 12.10.
image: {pullPolicy: Always}
cluster: {enabled: true, slaveCount: 4}
usePassword: true
password: not-a-real-password
usePasswordFile: true
redisPort: 6380
securityContext: {fsGroup: 2000}
containerSecurityContext: {runAsUser: 2000}
serviceAccount: {create: true, name: cache}
configmap: |
  appendonly no
  maxmemory-policy allkeys-lru
master:
  extraFlags: [--maxmemory 200mb]
  podLabels: {team: shop}
  resources: {limits: {memory: 300Mi}}
  service: {port: 6390, annotations: {owner: shop}}
  persistence: {size: 2Gi, matchLabels: {disk: fast}}
  statefulset: {updateStrategy: OnDelete}
slave:
  extraFlags: [--maxmemory 100mb]
  disableCommands: [FLUSHALL]
  podAnnotations: {backup: "no"}
  priorityClassName: low
  resources: {limits: {memory: 150Mi}}
  livenessProbe: {initialDelaySeconds: 45}
  service: {type: NodePort, port: 6391}
  persistence: {size: 1Gi, storageClass: slow}
metrics:
  enabled: true
  serviceMonitor: {enabled: true, selector: {release: monitoring}}
sysctlImage: {enabled: true, mountHostSys: true}
podDisruptionBudget: {enabled: true, minAvailable: 2}
