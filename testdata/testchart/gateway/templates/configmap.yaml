apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gateway.fullname" . }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
data:
{{- range $key, $value := .Values.controller.config }}
  {{ $key }}: {{ tpl (toString $value) $ | quote }}
{{- end }}
  streams.json: {{ toJson .Values.tcp | squote }}
  proxy.conf: |
    {{- range $name, $port := .Values.controller.ports }}
    listen {{ $port }}{{ if eq $name "https" }} tls{{ end }};
    {{- end }}
    {{- tpl .Values.controller.snippet . | nindent 4 }}
