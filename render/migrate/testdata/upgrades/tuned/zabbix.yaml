fullnameOverride: monitor
zabbix_image_tag: ubuntu-6.0.20
db_access:
  unified_secret_name: monitor-db-login
zabbixserver:
  replicaCount: 2
  resources:
    requests:
      cpu: 400m
      memory: 1Gi
  extraEnv:
  - name: ZBX_CACHESIZE
    value: 256M
  ha_nodes_autoclean:
    delete_older_than_seconds: 7200
zabbixweb:
  pod_anti_affinity: false
  extraEnv:
  - name: PHP_TZ
    value: Europe/Lisbon
zabbixwebservice:
  enabled: false
postgresql:
  image:
    repository: registry.example.org/db/postgres
    tag: '13'
    pullPolicy: Always
  extraRuntimeParameters:
    max_connections: 120
  service:
    port: 5433
    annotations:
      example.org/team: monitoring
  persistence:
    enabled: true
    storage_size: 40Gi
    storage_class: fast-ssd
ingress:
  enabled: true
  annotations:
    cert-manager.io/cluster-issuer: public-issuer
  hosts:
  - host: zabbix.example.org
    paths:
    - path: /
      pathType: Prefix
  tls:
  - secretName: zabbix-tls
    hosts:
    - zabbix.example.org
nodeSelector:
  pool: monitoring
tolerations:
- key: dedicated
  operator: Equal
  value: monitoring
  effect: NoSchedule
