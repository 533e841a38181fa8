config:
  rootDomain: apps.example.org
  sharedSecret: sample-shared-phrase
  cookieSecret: sample-cookie-phrase
  extraOpts:
    cookie_expire: 9h
  policy:
  - from: https://wiki.apps.example.org
    to: http://wiki.example.org
    allowed_domains:
    - example.org
authenticate:
  idp:
    provider: oidc
    url: https://sso.example.org
    clientID: pomerium-gate
    clientSecret: sample-client-phrase
  replicaCount: 2
authorize:
  replicaCount: 3
proxy:
  replicaCount: 4
  existingSigningKeySecret: jwt-signing
image:
  repository: registry.example.org/edge/pomerium
ingress:
  secretName: apps-wildcard
  annotations:
    kubernetes.io/ingress.class: nginx
metrics:
  enabled: true
resources:
  requests:
    cpu: 120m
    memory: 160Mi
nodeSelector:
  pool: edge
forwardAuth:
  enabled: true
  nameOverride: gate.apps.example.org
cache:
  pdb:
    enabled: true
  existingTLSSecret: cache-cert
  deployment:
    annotations:
      reloader-auto: enabled
service:
  type: NodePort
  authorize:
    headless: false
