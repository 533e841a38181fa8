{{- if .Values.metrics.enabled | default true }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web-metrics}
spec:
  {{- with .Values.monitor.namespaces }}
  namespaceSelector: {matchNames: {{ toJson . }}}
  {{- end }}
  selector:
    matchLabels: {{- .Values.monitor.selector | default (dict "app" "web" "part" "shop") | toYaml | nindent 6 }}
  endpoints:
    - port: {{ .Values.monitor.port }}
      interval: {{ .Values.monitor.interval }}
      scrapeTimeout: {{ .Values.monitor.timeout }}
{{- end }}
{{- with .Values.podMonitor.port }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  podMetricsEndpoints:
    - port: {{ . }}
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
          expr: rate(errors_total{ {{- .Values.matchers -}} }[5m]) > {{ .Values.threshold }}
        {{- with .Values.rules }}{{ toYaml . | nindent 8 }}{{ end }}
