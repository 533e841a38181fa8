apiVersion: v1
kind: Secret
metadata: {name: app}
data:
  password: {{ quote .Values.auth.password }}
  {{- range $name, $text := .Values.vault }}
  {{ $name }}: {{ b64enc $text }}
  {{- end }}
stringData:
  seed: {{ .Values.auth.seed | default "none" }}
