image:
  registry: registry.example.org
  pullSecrets:
  - registry-login
drupalUsername: site-admin
drupalPassword: sample-site-phrase
drupalEmail: web@example.org
drupalProfile: minimal
service:
  type: NodePort
  port: 8081
  nodePorts:
    http: 30081
ingress:
  enabled: true
  hostname: www.example.org
  annotations:
    kubernetes.io/ingress.class: nginx
  tls:
  - hosts:
    - www.example.org
    secretName: site-cert
resources:
  requests:
    cpu: 450m
    memory: 768Mi
metrics:
  enabled: true
podAnnotations:
  backup-policy: nightly
livenessProbe:
  initialDelaySeconds: 240
  httpGet:
    path: /status/alive
mariadb:
  db:
    name: site_content
    user: site_writer
persistence:
  drupal:
    size: 25Gi
    storageClass: shared-files
    accessMode: ReadWriteMany
extraVars:
- name: PHP_MEMORY_LIMIT
  value: 512M
readinessProbe:
  httpGet:
    path: /status/ready
