{{- if not .Values.admin.existingSecret }}
apiVersion: v1
kind: Secret
{{ include "base.metadata" . }}
data:
  password: {{ include "base.password" (dict "given" .Values.admin.password "context" .) }}
  instance: {{ uuidv4 | b64enc }}
{{- end }}
