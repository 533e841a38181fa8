apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Values.configName }}}
data:
  alerts.yaml: {{ tpl .Values.alerts . | quote }}
  login.json: {{ printf .Values.login .Values.user | quote }}
  grafana.ini: {{ index .Values "grafana.ini" | toYaml | quote }}
  {{- if .Values.lookup }}
  {{- /* A key that is computed could be any key. */}}
  {{- $value := .Values }}
  {{- range splitList "." .Values.lookup }}{{ $value = index $value . }}{{ end }}
  found: {{ quote $value }}
  {{- end }}
