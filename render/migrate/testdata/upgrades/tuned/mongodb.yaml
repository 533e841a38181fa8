# For chart 7.14.8.
mongodbRootPassword: rootpassword1
mongodbUsername: shop
mongodbPassword: userpassword2
mongodbDatabase: orders
mongodbEnableIPv6: true
mongodbDirectoryPerDB: true
mongodbSystemLogVerbosity: 3
mongodbExtraFlags: [--wiredTigerCacheSizeGB=2]
securityContext: {fsGroup: 2002, runAsUser: 2003}
initConfigMap: {name: seed-scripts}
persistence: {size: 40Gi}
resources: {limits: {memory: 2Gi}}
nodeSelector: {pool: data}
