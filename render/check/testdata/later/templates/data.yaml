apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  {{ .Values.fileName }}: ""
  quoted: {{ quote .Values.quoted }}
  greeting: {{ .Values.greeting }}
  ca.crt: {{ quote .Values.certificate }}
  chat.yaml: |
    channel: {{ .Values.channel }}
  sources.yaml: |
    datasources:
      - {name: Metrics, isDefault: true}
      {{- with .Values.sources }}{{ toYaml . | nindent 6 }}{{ end }}
  more.yaml: {{ quote .Values.moreSources }}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  password: {{ b64enc .Values.password }}
  alertmanager.yaml: {{ toYaml .Values.alerting | b64enc }}
  {{- range $name, $value := .Values.secrets }}
  {{ $name }}: {{ b64enc $value }}
  {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: web}
spec:
  groups:
    - name: web
      rules:
        - alert: Errors
          {{- with .Values.rules }}
          expr: sum by ({{ .by }}) ({{ .function }}({{ .metric }}[{{ .window }}])) {{ .compare }} 5
          {{- end }}
{{- range until (int .Values.copies) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  annotations: {{- toYaml $.Values.account.annotations | nindent 4 }}
{{- end }}
{{- range .Values.objects }}
---
{{ toYaml . }}
{{- end }}
