# For chart 5.15.14.
memcachedUsername: cache
memcachedPassword: userpassword1
arguments: [/run.sh, -m 512]
extraEnv: [{name: TZ, value: Europe/Paris}]
service: {type: NodePort, port: 11212, nodePort: 31211}
securityContext: {fsGroup: 2002, runAsUser: 2003, readOnlyRootFilesystem: false}
resources: {limits: {memory: 2Gi}}
nodeSelector: {pool: data}
