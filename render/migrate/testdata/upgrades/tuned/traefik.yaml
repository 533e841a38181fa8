# The edge proxy of a small cluster, for chart 23.
image:
  pullPolicy: Always
deployment:
  replicas: 3
  podAnnotations:
    prometheus.io/scrape: "true"
podDisruptionBudget:
  enabled: true
  minAvailable: 2
globalArguments:
  - --global.checknewversion=false
  - --global.sendanonymoususage
additionalArguments:
  - --serversTransport.insecureSkipVerify=true
env:
  - name: CF_DNS_API_TOKEN
    valueFrom:
      secretKeyRef: {name: cloudflare, key: token}
experimental:
  kubernetesGateway:
    enabled: true
ingressRoute:
  dashboard:
    enabled: true
    matchRule: Host(`traefik.example.com`)
    entryPoints: [websecure]
providers:
  kubernetesCRD:
    allowCrossNamespace: true
  kubernetesIngress:
    allowExternalNameServices: true
    publishedService:
      enabled: true
logs:
  general:
    # Raised while the certificates are watched.
    level: DEBUG
    format: json
  access:
    enabled: true
    format: json
    bufferingSize: 100
    filters:
      statuscodes: "400-599"
    fields:
      headers:
        defaultmode: keep
metrics:
  prometheus:
    addRoutersLabels: true
    service:
      enabled: true
tracing:
  jaeger:
    samplingServerURL: http://jaeger.tracing:5778/sampling
ports:
  traefik:
    expose: true
  web:
    redirectTo: websecure
    forwardedHeaders:
      trustedIPs: [10.0.0.0/8]
  websecure:
    http3:
      enabled: true
    middlewares: [edge-headers@kubernetescrd]
    # One wildcard certificate serves every host.
    tls:
      enabled: true
      options: modern
      certResolver: letsencrypt
      domains:
        - main: example.com
          sans: ["*.example.com"]
  ssh:
    port: 2222
    expose: true
    exposedPort: 22
    protocol: TCP
# Certificates come by DNS challenge.
certResolvers:
  letsencrypt:
    email: ops@example.com # expiry mail goes here
    storage: /data/acme.json
    dnsChallenge:
      provider: cloudflare
      delayBeforeCheck: 30
service:
  type: NodePort
  annotations:
    metallb.universe.tf/address-pool: edge
  spec:
    externalTrafficPolicy: Local
  externalIPs: [192.0.2.7]
persistence:
  size: 256Mi
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}
nodeSelector:
  role: edge
priorityClassName: system-cluster-critical
podSecurityContext:
  fsGroup: 65532
