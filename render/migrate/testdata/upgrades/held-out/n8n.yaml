image:
  repository: registry.example.org/tools/n8n
  tag: 1.76.1
  pullPolicy: Always
imagePullSecrets:
- name: registry-login
fullnameOverride: workflows
ingress:
  enabled: true
  className: nginx
  annotations:
    cert-manager.io/cluster-issuer: public-ca
  hosts:
  - host: flows.example.org
    paths:
    - /
  tls:
  - secretName: flows-tls
    hosts:
    - flows.example.org
n8n:
  encryption_key: sample-cipher-phrase
config:
  database:
    type: postgresdb
    postgresdb:
      host: pg.example.org
  generic:
    timezone: Europe/Vienna
secret:
  database:
    postgresdb:
      password: sample-db-phrase
extraEnv:
  WEBHOOK_URL: https://flows.example.org/
persistence:
  enabled: true
  type: dynamic
  size: 6Gi
  storageClass: fast-ssd
resources:
  requests:
    cpu: 250m
    memory: 640Mi
nodeSelector:
  pool: tools
service:
  port: 8088
podAnnotations:
  backup-policy: nightly
