# A university's login service, for chart 8.3.
fullnameOverride: campus-login
nameOverride: login
keycloak:
  priorityClassName: identity
  persistence:
    deployPostgres: true
    dbVendor: postgres
  image:
    repository: mirror.example.org/jboss/keycloak
    pullSecrets: [registry-login]
  securityContext:
    fsGroup: 2000
  containerSecurityContext:
    runAsUser: 2100
  extraEnv: |
    - name: KEYCLOAK_LOGLEVEL
      value: WARN
  nodeSelector:
    pool: identity
  resources:
    requests: {cpu: 500m, memory: 1Gi}
  podDisruptionBudget:
    maxUnavailable: 1
  ingress:
    enabled: true
    hosts: [login.example.org]
    tls:
      - secretName: login-tls
        hosts: [login.example.org]
prometheus:
  operator:
    enabled: true
    serviceMonitor:
      interval: 45s
postgresql:
  postgresqlUsername: campus
  postgresqlDatabase: campus_login
test:
  enabled: false
