replicas: 1
tier: web
tag: "1"
labels: {}
strategy: {}
resources: {}
podSpec: {}
securityContext: {}
serviceAccount: {create: false, name: ""}
service: {clusterIP: "", nodePort: 0}
adminService: {nodePort: 0}
config: {immutable: false, motd: hello}
extraConfigMaps: []
job: {enabled: false, command: migrate}
store: {enabled: false, size: 1Gi}
binding: {role: ""}
claim: {enabled: false, existing: "", keep: false, size: 2Gi, class: fixed}
budget: {apiVersion: ""}
widget: {group: "", defined: false, size: 1}
elsewhere: {namespace: "", create: false}
hook: {apiVersion: ""}
password: {enabled: false, kept: false, value: ""}
