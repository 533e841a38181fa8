apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  note: {{ quote .Values.note }}
  greeting: {{ tpl .Values.greeting . | quote }}
  upstreams: {{ toJson .Values.upstreams | quote }}
  web.properties: |
    {{- range $name, $value := .Values.settings }}
    {{ $name }}={{ $value }}
    {{- end }}
  web.toml: |
    [web]
    title = "{{ .Values.title }}"
    {{- with .Values.moreToml }}{{ nindent 4 . }}{{ end }}
  {{- with .Values.files }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  token: {{ b64enc .Values.secrets.token | quote }}
  cache: {{ b64enc .Values.database.cachePassword | quote }}
  first: {{ printf "postgres://web:%s@db/web" .Values.database.password | b64enc }}
  second: {{ printf "postgres://web:%s@db/web" (urlquery .Values.database.escapedPassword) | b64enc }}
  third: {{ b64enc .Values.database.url | quote }}
  {{- with .Values.secrets.encoded }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with .Values.secrets.plain }}
stringData: {{- toYaml . | nindent 2 }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {name: keys}
data:
  tls.crt: {{ b64enc .Values.secrets.cert | quote }}
  password: {{ b64enc .Values.secrets.mounted | quote }}
  alertmanager.yaml: {{ toYaml .Values.alerting | b64enc }}
{{- range .Values.objects }}
---
{{ toYaml . }}
{{- end }}
