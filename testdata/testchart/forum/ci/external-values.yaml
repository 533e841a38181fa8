database:
  enabled: false
externalDatabase:
  host: db.example.com
sessions:
  enabled: false
admin:
  existingSecret: forum-admin
resources:
  limits: {memory: 1Gi}
