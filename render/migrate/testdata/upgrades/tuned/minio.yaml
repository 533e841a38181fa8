# For chart 6.8.3.
accessKey: {password: storeadmin1}
secretKey: {password: storepassword2}
defaultBuckets: backups
extraEnv: [{name: TZ, value: Europe/Paris}]
containerPort: 9100
service: {port: 9200}
securityContext: {fsGroup: 2002, runAsUser: 2003}
persistence: {size: 40Gi}
resources: {limits: {memory: 2Gi}}
