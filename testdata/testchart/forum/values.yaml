## @section Shared with the subcharts
## @param global.registry Registry of every image
## @param global.labels Labels of every object
global:
  registry: registry.example.com
  storageClass: ""
  clusterDomain: cluster.local
  labels: {}

tags:
  extras: false

## @section The site
## @param replicas How many web pods run
replicas: 2
image:
  repository: community/forum
  tag: "4.1.0"
  pullPolicy: IfNotPresent

site:
  title: Our forum
  url: "https://{{ .Values.ingress.hostname }}"
  languages: [en, de]
  uploadLimit: 10
  sampleRate: 0.25

## @param admin.password Made at random if empty, and kept on upgrades
admin:
  user: admin
  password: ""
  existingSecret: ""

## @param preset One of small, medium, large; `resources` replaces it
preset: small
## e.g.
## resources:
##   limits:
##     memory: 1Gi
resources: {}

podAnnotations: {}
sidecars: []
## - name: mail
##   image: registry.example.com/mail:1

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  hostname: forum.example.com
  path: /
  tls: true
  annotations: {}

networkPolicy:
  enabled: false
  from: []

migrations:
  enabled: true
  command:
    - forum
    - migrate

## @section Stores
database:
  enabled: true
  auth:
    user: forum
  persistence:
    size: 8Gi

## Used when database.enabled is false.
externalDatabase:
  host: ""
  port: 5432

sessions:
  enabled: true
  service:
    port: 6379
  persistence:
    enabled: false
