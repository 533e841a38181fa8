wordpressUsername: editor
wordpressPassword: example-admin-password
wordpressEmail: web@example.org
wordpressBlogName: Field Notes
wordpressAutoUpdateLevel: minor
replicaCount: 2
serviceAccountName: blog-runner
resources:
  requests:
    memory: 768Mi
nodeSelector:
  pool: web
service:
  type: ClusterIP
  port: 8081
  httpsPort: 8444
ingress:
  enabled: true
  hostname: blog.example.org
  annotations:
    cert-manager.io/cluster-issuer: public-issuer
  certManager: true
  tls: true
persistence:
  size: 25Gi
  storageClass: shared-files
volumePermissions:
  enabled: true
  securityContext:
    runAsUser: auto
mariadb:
  enabled: false
externalDatabase:
  host: db.example.org
  password: example-db-password
metrics:
  enabled: true
  serviceMonitor:
    enabled: true
    interval: 45s
    additionalLabels:
      release: metrics-stack
