# Company sign-on, for chart 24.9.
production: true
proxy: edge
auth:
  adminUser: sso-admin
  existingSecret: sso-admin-login
  passwordSecretKey: password
customCaExistingSecret: company-root-ca
tls:
  enabled: true
  existingSecret: sso-server-cert
  usePem: true
extraEnvVars:
  - {name: KC_FEATURES, value: token-exchange}
resources:
  requests: {cpu: 600m, memory: 1200Mi}
nodeSelector:
  pool: identity
ingress:
  enabled: true
  ingressClassName: nginx
  hostname: sso.example.org
  hostnameStrict: true
adminIngress:
  enabled: true
  hostname: sso-console.example.org
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 6
  targetCPU: 65
metrics:
  enabled: true
  serviceMonitor:
    enabled: true
keycloakConfigCli:
  enabled: true
  existingConfigmap: sso-realms
  podTolerations:
    - {key: dedicated, operator: Equal, value: identity, effect: NoSchedule}
postgresql:
  enabled: false
externalDatabase:
  host: pg.example.org
  user: sso
  database: sso_prod
  password: sample-db-password
