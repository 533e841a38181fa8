# Every optional object.
commonLabels:
  team: edge
imagePullSecrets:
  - name: registry-login
controller:
  autoscaling:
    enabled: true
  pdb:
    enabled: true
  metrics:
    enabled: true
  podAnnotations:
    example.com/release: "{{ .Release.Name }}"
  extraArgs:
    drain-timeout: 30s
    strict: ""
  extraEnv:
    - name: ZONE
      value: east
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
  service:
    externalTrafficPolicy: Local
    sourceRanges: [10.0.0.0/8]
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          app.kubernetes.io/instance: '{{ .Release.Name }}'
ingress:
  enabled: true
extraObjects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: '{{ include "gateway.fullname" . }}-pages'
    data:
      404.html: Not here
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}-limits
    data:
      replicas: {{ .Values.controller.replicaCount | quote }}
