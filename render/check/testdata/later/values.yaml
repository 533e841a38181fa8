replicas: 1
strategy: {}
resources: {}
podResources: {}
sidecars: []
starters: []
autoscaling: {enabled: false, version: v2, metrics: []}
hostNetwork: false
dnsPolicy: ClusterFirst
dnsConfig: {}
upstream: https://example.com
spread: []
storage: {enabled: false, mode: ReadWriteOnce}
nodeName: ""
mounts: []
volumes: []
fileName: web.conf
password: plain
channel: alerts
quoted: plain
words: [a]
ranges: [10.0.0.0/8]
greeting: hello
certificate: ""
secrets: {}
sources: []
moreSources: ""
alerting:
  route: {receiver: nobody, routes: []}
  receivers: [{name: nobody}]
rules: {window: 5m, by: job, compare: ">", function: rate, metric: errors_total}
hook: {enabled: false, event: pre-install, account: default, envFrom: [], volumes: [], mounts: []}
account: {annotations: {}}
copies: 1
objects: []
