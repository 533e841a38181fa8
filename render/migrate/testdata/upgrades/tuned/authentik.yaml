# A small company's identity provider, for chart 2023.10.
replicas: 2
worker:
  replicas: 3
  priorityClassName: background-work
image:
  repository: mirror.example.org/goauthentik/server
  pullSecrets:
    - name: registry-login
authentik:
  secret_key: sample-signing-key-not-real
  log_level: warning
  error_reporting:
    enabled: true
  email:
    host: smtp.example.org
    port: 465
    use_ssl: true
    from: login@example.org
  postgresql:
    host: pg.example.org
    name: identity
    password: sample-db-password
  redis:
    host: cache.example.org
env:
  AUTHENTIK_DEFAULT_USER_CHANGE_EMAIL: "true"
envFrom:
  - secretRef:
      name: identity-extra
blueprints: [identity-flows]
nodeSelector:
  pool: identity
resources:
  server:
    requests: {cpu: 300m, memory: 700Mi}
  worker:
    requests: {cpu: 150m, memory: 600Mi}
ingress:
  enabled: true
  ingressClassName: nginx
  hosts:
    - host: login.example.org
      paths:
        - {path: /, pathType: Prefix}
geoip:
  enabled: true
  accountId: "424242"
  licenseKey: sample-licence
prometheus:
  serviceMonitor:
    create: true
  rules:
    create: true
