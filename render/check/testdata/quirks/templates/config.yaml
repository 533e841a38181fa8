apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Values.configName }}}
data:
  alerts.yaml: {{ tpl .Values.alerts . | quote }}
  login.json: {{ printf .Values.login .Values.user | quote }}
  grafana.ini: {{ index .Values "grafana.ini" | toYaml | quote }}
  ring.json: |
    [
    {{- range until (int .Values.shards) }} "shard-{{ . }}"{{ end }}
    {{- range .Values.peers }} "{{ . }}"{{ end }}
    ]
  registry: {{ default .Values.registry .Values.mirror | trimSuffix "/" | quote }}
  {{- range $name, $text := .Values.encoded }}
  {{ $name }}: {{ b64enc $text }}
  {{- end }}
  {{- if .Values.archive }}
  archive: {{ tpl .Values.archiveConfig . | quote }}
  zone: {{ .Values.cloud.zone | quote }}
  {{- end }}
  {{- if .Values.lookup }}
  {{- /* A key that is computed could be any key. */}}
  {{- $value := .Values }}
  {{- range splitList "." .Values.lookup }}{{ $value = index $value . }}{{ end }}
  found: {{ quote $value }}
  {{- end }}
