# For chart 1.19.4.
image: {pullSecrets: [mirror-login]}
docker: {socket: /run/other/docker.sock}
crio: {enabled: false}
extraArgs: [--disable-cri-async]
priorityClassName: system-node-critical
daemonset: {updateStrategy: {type: OnDelete}, podAnnotations: {owner: security}}
timezone: Europe/Paris
extraVolumes: [{name: audit, hostPath: {path: /var/log/audit}}]
extraVolumeMounts: [{name: audit, mountPath: /audit}]
falco:
  jsonOutput: true
  logLevel: debug
  priority: warning
  httpOutput: {enabled: true, url: "http://alerts.example.org:2801"}
  webserver: {listenPort: 8766}
resources: {limits: {memory: 2Gi}}
