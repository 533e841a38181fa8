replicas: 3
history: 5
image: {registry: docker.io, repository: acme/web, tag: "2.0"}
helper: {repository: quay.io/acme/helper, tag: "1.0"}
global: {imageRegistry: ""}
command: []
args: []
flags: {}
settings: {}
env: []
lateEnv: []
envFrom: []
variables: {}
level: info
tags: ""
selector: app=web
ranges: [10.0.0.0/8]
upstreams: [{name: a, port: 80}, {name: b, port: 81}]
podLabels: {}
podAnnotations: {}
annotations: {}
podSecurityContext: {runAsNonRoot: true, runAsUser: 1000}
securityContext: {}
hostNetwork: false
volumes: []
sidecars: []
metrics: {enabled: true}
tracing: {enabled: true}
audit: {enabled: true}
cache: {enabled: true, size: 2}
note: ""
greeting: ""
files: {}
budget: {enabled: false, minAvailable: 2}
autoscaling: {enabled: false, minReplicas: 3}
service: {portName: http, labels: {}}
monitor: {port: http, interval: 30s, timeout: 10s, selector: {}, namespaces: []}
podMonitor: {port: ""}
ingress: {hosts: [web.example.com], tls: []}
secrets: {token: abc, tokenKey: token, cert: "", encoded: {}, plain: {}, mounted: ""}
database: {password: plain, cachePassword: plain, escapedPassword: plain, url: ""}
rules: []
threshold: "5"
alerting:
  route: {receiver: nobody}
  receivers: [{name: nobody}]
objects: []
