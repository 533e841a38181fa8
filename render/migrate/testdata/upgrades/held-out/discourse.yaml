image:
  registry: registry.example.org
service:
  type: NodePort
  port: 8085
podAnnotations:
  backup-policy: nightly
serviceAccount:
  create: true
persistence:
  size: 35Gi
  storageClass: shared-files
  accessMode: ReadWriteMany
discourse:
  resources:
    requests:
      cpu: 900m
      memory: 3Gi
  extraEnvVars:
  - name: DISCOURSE_CDN_URL
    value: https://cdn.example.org
  host: community.example.org
  siteName: Example Forum
  username: forum-admin
  password: sample-forum-phrase
  email: forum@example.org
  smtp:
    enabled: true
    host: mail.example.org
    port: '587'
    user: forum-mailer
    password: sample-mail-phrase
sidekiq:
  resources:
    requests:
      cpu: 300m
      memory: 1Gi
nodeSelector:
  pool: web
postgresql:
  enabled: false
externalDatabase:
  host: pg.example.org
  user: forum_writer
  password: sample-db-phrase
  database: forum_content
  postgresqlPostgresPassword: sample-root-phrase
redis:
  enabled: false
externalRedis:
  host: redis.example.org
