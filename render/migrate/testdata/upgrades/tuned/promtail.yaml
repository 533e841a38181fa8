# Log shipping, for chart 2.2.
image: {pullPolicy: Always, tag: 2.9.0, repository: mirror.example.org/grafana/promtail}
annotations: {owner: logs}
podLabels: {team: logs}
deploymentStrategy: {type: OnDelete}
initContainer: {enabled: true, fsInotifyMaxUserInstances: 512}
loki: {serviceName: loki.logs.svc, servicePort: 3200}
pipelineStages: [{docker: {}}]
resources: {limits: {memory: 200Mi}}
nodeSelector: {logs: "yes"}
priorityClassName: system-node-critical
securityContext: {runAsUser: 10}
tolerations: [{operator: Exists}]
extraCommandlineArgs: [-config.expand-env=true]
env: [{name: TENANT, value: main}]
volumes: [{name: pods, hostPath: {path: /var/log/pods}}]
volumeMounts: [{name: pods, mountPath: /var/log/pods, readOnly: true}]
extraVolumes: [{name: journal, hostPath: {path: /var/log/journal}}]
extraVolumeMounts: [{name: journal, mountPath: /var/log/journal}]
extraScrapeConfigs: [{job_name: journal, journal: {path: /var/log/journal}}]
config:
  server: {http_listen_port: 3102}
  positions: {filename: /run/promtail/places.yaml}
serviceMonitor: {enabled: true, interval: 20s, additionalLabels: {release: monitoring}}
rbac: {pspEnabled: false}
