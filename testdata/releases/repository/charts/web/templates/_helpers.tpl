{{- define "web.image" -}}
image: {{ .Values.image }}
{{- end }}
