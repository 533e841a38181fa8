# For chart 0.16.9.
tempo:
  repository: mirror.example.org/grafana/tempo
  retention: 72h
  searchEnabled: true
  overrides: {team-a: {max_traces_per_user: 5000}}
  global_overrides: {per_tenant_override_config: /conf/other.yaml}
  resources: {limits: {memory: 2Gi}}
persistence: {enabled: true, size: 40Gi}
nodeSelector: {pool: data}
