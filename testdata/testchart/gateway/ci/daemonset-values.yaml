controller:
  kind: DaemonSet
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  service:
    type: NodePort
    nodePorts: {http: 30080, https: 30443}
  tolerations:
  - {key: edge, operator: Exists, effect: NoSchedule}
rbac: {scoped: true}
tcp:
  "5432": data/postgres:5432
