{{- if .Values.migrations.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "base.name" . }}-migrate-{{ .Release.Revision }}
  annotations:
    helm.sh/hook: {{ .Release.IsInstall | ternary "post-install" "pre-upgrade" }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "base.image" . | nindent 10 }}
          command: {{ toJson .Values.migrations.command }}
          env: {{- include "forum.env" . | nindent 12 }}
{{- end }}
