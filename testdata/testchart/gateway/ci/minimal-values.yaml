webhook:
  enabled: false
controller:
  nodeSelector: null
  service:
    enabled: false
serviceAccount:
  create: false
rbac:
  create: false
