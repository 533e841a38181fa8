apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "archiver.name" . }}
data:
  manager.yaml: |
    {{- dict "leaderElection" .Values.leaderElection "lock" .Values.lock | toYaml | nindent 4 }}
  storage.toml: |
    url = {{ .Values.storage.url | quote }}
    part_size = {{ int64 .Values.storage.partSize }}
    {{- with .Values.storage.options }}
    {{- toToml . | nindent 4 }}
    {{- end }}
{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "archiver.name" $ }}-{{ base $path | trimSuffix ".json" }}
  labels:
    {{ $.Values.dashboards.label }}: "1"
data:
  {{- ($.Files.Glob $path).AsConfig | nindent 2 }}
{{- end }}
{{- end }}
