tags:
  extras: true
global:
  storageClass: fast
  labels: &labels
    team: community
podAnnotations: *labels
ingress:
  enabled: true
networkPolicy:
  enabled: true
  from:
    - podSelector: {}
search:
  shards: 3
sidecars:
  - name: mail
    image: "{{ .Values.global.registry }}/mail:1"
