# -- How many pods to run.
replicaCount: 1

image:
  # -- Image to run, without a tag.
  repository: example.com/bookshop
  # -- Image tag. Empty means the chart's appVersion.
  tag: ""
  # -- When the kubelet pulls the image.
  pullPolicy: IfNotPresent

# -- Annotations for the pods. Press a to add one: dots and slashes need no escaping.
podAnnotations: {}

resources:
  requests:
    # -- CPU that the scheduler reserves for each pod.
    cpu: 100m
    # -- Memory that the scheduler reserves for each pod.
    memory: 128Mi

# -- Environment of the container. Editing one item copies the list, because Helm replaces lists.
env:
  - name: LOG_LEVEL
    value: info
  - name: CURRENCY
    value: EUR

# -- Text of the banner on the front page.
banner: |
  Welcome to the bookshop.
  Orders placed by noon ship the same day.

# -- Password of the admin account. Empty means a random one.
adminPassword: ""

service:
  # -- How the Service is exposed. Press space to step through the choices.
  type: ClusterIP
  # -- Port that clients connect to.
  port: 80

ingress:
  # -- Publish the shop through an Ingress. Press space to flip this.
  enabled: false
  # -- Public host name.
  host: bookshop.local
  # -- Annotations for the Ingress.
  annotations: {}
