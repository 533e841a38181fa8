replicas: 2
workers: 16
logFormat: json
resources:
  requests:
    memory: 1Gi
