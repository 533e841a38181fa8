{{- define "kit.counters" }}
{{- range $name, $counter := .Values.counters }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  {{- if $counter.elsewhere }}
  type: ExternalName
  externalName: {{ $counter.elsewhere }}
  {{- else }}
  ports:
    - {port: {{ $counter.port }}, protocol: {{ $counter.protocol }}}
  {{- end }}
{{- end }}
{{- end }}
