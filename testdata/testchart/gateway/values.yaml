## Settings of the gateway. Lines that start with "--" document the key below.

# -- Replaces the chart's name in the names of objects.
nameOverride: ""
# -- Replaces the whole name of objects.
fullnameOverride: ""
# -- Labels for every object.
commonLabels: {}
  # team: edge
  # cost-centre: "4100"

imagePullSecrets: []
# - name: registry-login

controller:
  # -- Deployment or DaemonSet.
  kind: Deployment
  replicaCount: 1
  revisionHistoryLimit: 5
  minReadySeconds: 0
  terminationGracePeriodSeconds: 120
  priorityClassName: ""
  hostNetwork: false
  dnsPolicy: ClusterFirst

  image:
    registry: registry.example.com
    repository: edge/gateway
    ## Defaults to the chart's appVersion.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent

  updateStrategy: {}
  #  type: RollingUpdate
  #  rollingUpdate:
  #    maxUnavailable: 1

  # -- Annotations of the pods. Each is a template.
  podAnnotations: {}
  podLabels: {}

  ports: {http: 8080, https: 8443}

  # -- One of debug, info, warn, error.
  logLevel: info
  # -- More flags. One without a value is given bare.
  extraArgs: {}
  #   drain-timeout: 30s
  extraEnv: []
  # - name: TOKEN
  #   valueFrom:
  #     secretKeyRef:
  #       name: gateway
  #       key: token

  # -- Entries of the proxy's configuration.
  config:
    keep-alive: 75
    compress: true
    server-name: '{{ .Release.Name }}.{{ .Release.Namespace }}'
  # -- Appended to proxy.conf. It is a template.
  snippet: |
    # Answer probes before any route.
    location /ready {
      return 200 "{{ .Chart.Name }}";
    }

  resources:
    ## A limit on CPU adds latency.
    # limits:
    #   memory: 256Mi
    requests:
      cpu: 100m
      memory: 90Mi

  securityContext:
    runAsNonRoot: true
    runAsUser: 101
    allowPrivilegeEscalation: false
    capabilities:
      drop: [ALL]
      add:
      - NET_BIND_SERVICE

  probes:
    liveness:
      path: /live
      initialDelaySeconds: 10
      periodSeconds: 10
      failureThreshold: 5
    readiness:
      path: /ready
      initialDelaySeconds: 5
      periodSeconds: 10
      failureThreshold: 3

  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  #  - key: edge
  #    operator: Exists
  #    effect: NoSchedule
  affinity: {}
  topologySpreadConstraints: []

  service:
    enabled: true
    type: LoadBalancer   # or NodePort, ClusterIP
    annotations: {}
    externalTrafficPolicy: ""
    sessionAffinity: None
    sourceRanges: []
    ports:
      http: 80
      https: 443
    nodePorts:
      http: ""
      https: ""

  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    targets:
      cpu: 60
      memory: 75

  pdb:
    enabled: false
    minAvailable: 1
    # maxUnavailable: 25%

  metrics:
    enabled: false
    port: 9113
    portName: metrics

webhook:
  enabled: true
  port: 9443
  failurePolicy: Fail
  timeoutSeconds: 10
  namespaceSelector: {}
  certificate:
    # -- Without these three, a certificate is made on each install.
    ca: ""
    cert: ""
    key: ""
    days: 365
  check:
    # -- Runs a job that tries the configuration before each upgrade.
    enabled: true
    backoffLimit: 2
    ttlSecondsAfterFinished: 300
    restartPolicy: OnFailure

# -- TCP port to "namespace/service:port".
tcp: {}
#  "5432": data/postgres:5432

ingress:
  enabled: false
  className: edge
  hosts:
    - host: status.example.com
      paths:
        - path: /
          pathType: Prefix

rbac:
  create: true
  # -- Keeps the gateway to its own namespace.
  scoped: false

serviceAccount:
  create: true
  name:
  automount: true
  annotations: {}

# -- More manifests, as maps or as text. Each is a template.
extraObjects: []
