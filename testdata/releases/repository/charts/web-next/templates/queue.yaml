{{- if .Values.queue.enabled }}
apiVersion: example.com/v1
kind: Queue
metadata:
  name: {{ .Release.Name }}
spec:
  depth: {{ .Values.queue.depth }}
{{- end }}
