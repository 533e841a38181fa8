domain: https://vault.example.org
image:
  registry: registry.example.org
  tag: 1.30.1-alpine
signupsAllowed: false
signupDomains: example.org
invitationOrgName: Example Vault
adminToken:
  existingSecret: vault-admin
  existingSecretKey: token
smtp:
  host: mail.example.org
  from: vault@example.org
  port: 587
ingress:
  enabled: true
  hostname: vault.example.org
  tlsSecret: vault-tls
  pathWs: /notifications/socket
resources:
  requests:
    cpu: 80m
    memory: 200Mi
nodeSelector:
  pool: tools
logging:
  logLevel: warn
data:
  name: vault-data
  size: 12Gi
  class: fast-ssd
attachments:
  name: vault-files
  size: 60Gi
statefulsetlabels:
  team: platform
statefulsetAnnotations:
  reloader-auto: enabled
pushNotifications:
  installationId: sample-install-id
  installationKey: sample-install-phrase
websocket:
  port: 3013
