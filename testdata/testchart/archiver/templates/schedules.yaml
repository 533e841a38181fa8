{{- range $name, $schedule := .Values.schedules }}
{{- if not (and $schedule $schedule.enabled) }}{{ continue }}{{ end }}
---
apiVersion: archiver.example.com/v1
kind: Schedule
metadata:
  name: {{ include "archiver.name" $ }}-{{ kebabcase $name }}
spec:
  destination: {{ $.Values.storage.url }}/{{ $name }}
  {{- omit $schedule "enabled" | toYaml | nindent 2 }}
{{- end }}
