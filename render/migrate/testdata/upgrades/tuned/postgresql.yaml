# For chart 10.16.3.
image: {pullPolicy: Always}
postgresqlUsername: shop
postgresqlPassword: userpassword1
postgresqlPostgresPassword: adminpassword2
postgresqlDatabase: orders
postgresqlMaxConnections: 321
postgresqlInitdbArgs: --data-checksums
initdbScriptsConfigMap: seed-scripts
extraEnv: [{name: TZ, value: Europe/Paris}]
schedulerName: packer
securityContext: {fsGroup: 2002}
containerSecurityContext: {runAsUser: 2003}
serviceAccount: {enabled: true}
service: {type: NodePort, port: 5433, annotations: {owner: dbas}}
persistence: {size: 40Gi, storageClass: fast}
resources: {limits: {memory: 2Gi}}
livenessProbe: {initialDelaySeconds: 47}
primary: {nodeSelector: {pool: data}}
