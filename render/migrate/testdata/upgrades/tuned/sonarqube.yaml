# Code analysis on OpenShift, for chart 8.0.
edition: developer
OpenShift:
  enabled: true
route:
  enabled: true
  host: quality.example.org
  annotations:
    haproxy.router.openshift.io/timeout: 120s
  labels:
    router: internal
  tls:
    termination: reencrypt
image:
  pullSecrets:
    - name: registry-login
serviceAccount:
  create: true
monitoringPasscode: sample-passcode
jvmOpts: -Xmx1536m
resources:
  limits: {memory: 7Gi}
nodeSelector:
  pool: tools
readinessProbe:
  sonarWebContext: /sonar/
livenessProbe:
  sonarWebContext: /sonar/
env:
  - {name: SONAR_WEB_CONTEXT, value: /sonar}
plugins:
  install:
    - https://downloads.example.org/sonar-extra-rules-1.4.jar
sonarProperties:
  sonar.forceAuthentication: true
persistence:
  enabled: true
  size: 25Gi
  volumes:
    - name: branding
      configMap: {name: quality-branding}
  mounts:
    - {name: branding, mountPath: /opt/branding}
postgresql:
  enabled: false
jdbcOverwrite:
  enable: true
  jdbcUrl: jdbc:postgresql://pg.example.org/quality
  jdbcUsername: quality
  jdbcSecretName: quality-db
  jdbcSecretPasswordKey: password
