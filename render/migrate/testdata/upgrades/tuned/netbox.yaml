replicaCount: 2
superuser:
  email: netops@example.org
  password: example-admin-password
  apiToken: aaaabbbbccccddddeeeeffff0000111122223333
secretKey: example-secret-key-example-secret-key-example-secret-key
allowedHosts:
- netbox.example.org
loginRequired: true
timeZone: Europe/Lisbon
changelogRetention: 365
plugins:
- netbox_topology_views
email:
  server: smtp.example.org
skipStartupScripts: false
jobResultRetention: 21
metricsEnabled: true
napalm:
  username: device-reader
remoteAuth:
  enabled: true
  backend: social_core.backends.keycloak.KeycloakOAuth2
postgresql:
  enabled: false
externalDatabase:
  host: db.example.org
  password: example-db-password
  sslMode: require
redis:
  enabled: false
tasksRedis:
  host: queue.example.org
cachingRedis:
  host: cache.example.org
imagePullSecrets:
- name: registry-login
persistence:
  size: 8Gi
resources:
  requests:
    cpu: 300m
    memory: 900Mi
extraContainers:
- name: log-shipper
  image: registry.example.org/log-shipper:1.4
extraInitContainers:
- name: fetch-reports
  image: registry.example.org/fetch-reports:2.0
worker:
  extraContainers:
  - name: db-proxy
    image: registry.example.org/db-proxy:3.1
