apiVersion: v1
kind: ConfigMap
metadata:
  name: config
immutable: {{ .Values.config.immutable }}
data:
  motd: {{ .Values.config.motd | quote }}
{{- range .Values.extraConfigMaps }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ . }}
{{- end }}
{{- if and .Values.claim.enabled (not .Values.claim.existing) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  {{- if .Values.claim.keep }}
  annotations:
    helm.sh/resource-policy: keep
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: {{ .Values.claim.class }}
  resources:
    requests:
      storage: {{ .Values.claim.size }}
{{- end }}
{{- if .Values.password.enabled }}
{{- $stored := "" }}
{{- if .Values.password.kept }}
{{- $stored = dig "data" "password" "" (lookup "v1" "Secret" .Release.Namespace "login") | b64dec }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
data:
  password: {{ .Values.password.value | default $stored | default (randAlphaNum 20) | b64enc }}
{{- end }}
