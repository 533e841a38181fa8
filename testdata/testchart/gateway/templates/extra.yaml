{{- range .Values.extraObjects }}
---
{{ include "gateway.render" (list . $) }}
{{- end }}
