fullnameOverride: vpa
commonLabels:
  team: platform
admissionController:
  replicaCount: 2
  pdb:
    create: true
  resources:
    requests:
      cpu: 60m
      memory: 210Mi
  nodeSelector:
    pool: system
  image:
    repository: registry.example.org/autoscaling/admission
  metrics:
    service:
      port: 9144
recommender:
  extraArgs:
    pod-recommendation-min-memory-mb: 40
    storage: prometheus
  resources:
    requests:
      cpu: 90m
      memory: 520Mi
  metrics:
    serviceMonitor:
      enabled: true
    service:
      port: 9142
  priorityClassName: cluster-services
  image:
    repository: registry.example.org/autoscaling/recommender
  podSecurityContext:
    runAsUser: 20001
updater:
  extraArgs:
    min-replicas: 1
  tolerations:
  - key: system-only
    operator: Exists
  podAnnotations:
    log-format: klog
  image:
    repository: registry.example.org/autoscaling/updater
  metrics:
    service:
      port: 9143
imagePullSecrets:
- name: registry-login
crds:
  image:
    repository: registry.example.org/tools/kubectl
