# -- How many pods run.
replicas: 1
image:
  repository: registry.example.com/web
  tag: "1.0"
  # -- When the image is pulled.
  pullPolicy: IfNotPresent
note: ""
env: []
hostAliases: []
resources: {}
database:
  enabled: false
  # -- What the application logs in with.
  login: ""
