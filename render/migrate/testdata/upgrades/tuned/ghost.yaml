ghostHost: news.example.org
ghostProtocol: https
ghostUsername: editor@example.org
ghostPassword: example-admin-password
ghostEmail: desk@example.org
ghostBlogTitle: Harbour News
smtpHost: smtp.example.org
smtpPort: 587
smtpUser: newsletter
smtpPassword: example-smtp-password
smtpFromAddress: letters@example.org
mariadb:
  enabled: false
externalDatabase:
  host: db.example.org
  user: news_writer
  password: example-db-password
  database: news
service:
  type: ClusterIP
  port: 8443
podSecurityContext:
  runAsUser: 1500
  fsGroup: 1600
persistence:
  size: 20Gi
  storageClass: shared-files
  accessMode: ReadWriteMany
extraEnvVarsConfigMap: news-settings
resources:
  requests:
    memory: 640Mi
nodeSelector:
  pool: web
