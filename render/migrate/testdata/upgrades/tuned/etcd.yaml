# For chart 5.6.2.
statefulset: {replicaCount: 3, updateStrategy: OnDelete, podManagementPolicy: OrderedReady}
auth: {rbac: {rootPassword: rootpassword1}}
securityContext: {fsGroup: 2002, runAsUser: 2003}
service: {port: 2479, peerPort: 2480}
persistence: {size: 40Gi}
resources: {limits: {memory: 2Gi}}
nodeSelector: {pool: data}
