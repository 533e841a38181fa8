replicaCount: 3
image:
  repository: registry.example.org/auth/hydra
imagePullSecrets:
- name: registry-login
priorityClassName: auth-critical
ingress:
  public:
    enabled: true
    className: nginx
    hosts:
    - host: oauth.example.org
      paths:
      - path: /
        pathType: Prefix
service:
  admin:
    port: 4455
hydra:
  config:
    dsn: postgres://hydra@pg.example.org:5432/hydra
    secrets:
      system:
      - sample-system-phrase-0123456789
      cookie: sample-cookie-phrase-0123456789
    urls:
      self:
        issuer: https://oauth.example.org/
      login: https://login.example.org/login
      consent: https://login.example.org/consent
    secretAnnotations:
      reflector-allowed: yes-please
  dangerousForceHttp: true
  autoMigrate: true
deployment:
  resources:
    requests:
      cpu: 200m
      memory: 192Mi
  nodeSelector:
    pool: auth
  serviceAccountName: hydra-runner
  labels:
    team: identity
  tracing:
    datadog:
      enabled: true
      env: production
pdb:
  enabled: true
