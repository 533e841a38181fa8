# For chart 7.10.4.
image: {pullPolicy: Always}
rootUser: {password: rootpassword1}
db: {user: shop, password: userpassword2, name: orders}
replication: {enabled: false}
service: {type: NodePort, port: 3307}
securityContext: {fsGroup: 2002}
master:
  nodeSelector: {pool: data}
  tolerations: [{key: data, operator: Exists}]
  persistence: {size: 40Gi, storageClass: fast}
  resources: {limits: {memory: 2Gi}}
  extraEnvVars: [{name: TZ, value: Europe/Paris}]
  config: "[mysqld]\nmax_connections=321\n"
  livenessProbe: {initialDelaySeconds: 47}
